# A stale reading reaches no doctor.
steps:
  - publish: {from: ward, to: lab, type: Sample, id: s1, data: {tube: T-40, reportTo: [gp]}}
  - expect: {to: analyser, type: Analyse}
  - wait: 3h
  - expect: {to: ward, type: NoReading}
  - publish: {from: analyser, to: lab, type: Reading, correlation: ward/s1, data: {glucose: 5.4}}
  - expect: {to: analyser, type: Bounce}
