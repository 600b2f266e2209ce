# The ward, and not the doctors, hears that there is no reading.
steps:
  - publish: {from: ward, to: lab, type: Sample, data: {tube: T-40, reportTo: [gp, surgeon]}}
  - expect: {to: analyser, type: Analyse}
  - wait: 2h
  - expect: {to: ward, type: NoReading}
