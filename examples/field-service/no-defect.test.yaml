# The nearest technician's battery is too low, so the next one goes, and finds nothing wrong.
steps:
  - device: {user: ana, lat: 52.09, lon: 5.13, battery: 9}
  - device: {user: ben, lat: 52.09, lon: 5.25, battery: 90}
  - publish: {from: mill, to: desk, type: Fault, id: f1, data: {asset: pump 4, symptom: loud rattle, location: {lat: 52.09, lon: 5.12}}}
  - lists: {user: ana, atHand: []}
  - claim: {user: ben, activity: Inspect}
  - start: {user: ben, activity: Inspect}
  - complete: {user: ben, activity: Inspect, data: {vibration: 1.8, findings: loose cover refitted, needsRepair: false}}
  - expect: {to: mill, type: Closed, data: {outcome: NO_DEFECT}}
  - instances: 0
