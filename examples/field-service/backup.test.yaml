# With no technician left to take over, the work lands on the dispatcher's desktop.
steps:
  - device: {user: ana}
  - device: {user: dora, formFactor: desktop}
  - publish: {from: mill, to: desk, type: Fault, id: f1, data: {asset: pump 4, symptom: loud rattle, location: {lat: 52.09, lon: 5.12}}}
  - claim: {user: ana, activity: Inspect}
  - start: {user: ana, activity: Inspect}
  - silence: ana
  - wait: 2m
  - activity: {name: Inspect, state: BACKED_UP}
  - claim: {user: dora, activity: Inspect}
  - start: {user: dora, activity: Inspect}
  - fail: {user: dora, activity: Inspect}
  - expect: {to: mill, type: Closed, data: {outcome: NOT_INSPECTED}}
