# The bureau does not answer.
steps:
  - publish: {from: branch, to: lender, type: Application, data: {customer: C-17}}
  - expect: {to: bureau, type: ScoreWanted}
  - wait: 30s
  - expect: {to: branch, type: Undecided}
  - instances: 0
