services:
  registry: {type: Registry}
  builder: {type: Applicant}
  zoning: {type: Department}
  fire: {type: Department}
  heritage: {type: Department}
