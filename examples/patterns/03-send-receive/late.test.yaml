# A score after the deadline changes nothing, and the bureau is told.
steps:
  - publish: {from: branch, to: lender, type: Application, id: a1, data: {customer: C-17}}
  - expect: {to: bureau, type: ScoreWanted}
  - wait: 31s
  - expect: {to: branch, type: Undecided}
  - publish: {from: bureau, to: lender, type: Score, correlation: branch/a1, data: {points: 710}}
  - expect: {to: bureau, type: Bounce, data: {type: Score}}
