# The report goes to the doctor who was named, and not to the ward.
steps:
  - publish: {from: ward, to: lab, type: Sample, id: s1, data: {tube: T-40, reportTo: [gp]}}
  - expect: {to: analyser, type: Analyse, data: {tube: T-40}}
  - publish: {from: analyser, to: lab, type: Reading, correlation: ward/s1, data: {glucose: 5.4}}
  - expect: {to: gp, type: Report, correlation: ward/s1, data: {tube: T-40, glucose: 5.4}}
