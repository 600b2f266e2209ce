services:
  lab: {type: Lab}
  ward: {type: Ward}
  analyser: {type: Analyser}
  surgeon: {type: Doctor}
  gp: {type: Doctor}
