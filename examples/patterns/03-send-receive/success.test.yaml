# Each answer finds its own question, in whatever order they come.
steps:
  - publish: {from: branch, to: lender, type: Application, id: a1, data: {customer: C-17}}
  - expect: {to: bureau, type: ScoreWanted, correlation: branch/a1, data: {customer: C-17}}
  - publish: {from: branch, to: lender, type: Application, id: a2, data: {customer: C-18}}
  - expect: {to: bureau, type: ScoreWanted, correlation: branch/a2}
  - publish: {from: bureau, to: lender, type: Score, correlation: branch/a2, data: {points: 540}}
  - expect: {to: branch, type: Decision, correlation: branch/a2, data: {granted: false}}
  - publish: {from: bureau, to: lender, type: Score, correlation: branch/a1, data: {points: 710}}
  - expect: {to: branch, type: Decision, correlation: branch/a1, data: {granted: true}}
