services:
  desk: {type: Desk}
  mill: {type: Plant}
users:
  ana: {roles: [Technician]}
  ben: {roles: [Technician]}
  cleo: {roles: [Surveyor]}
  dora: {roles: [Dispatcher]}
  eli: {roles: [Driver]}
  finn: {roles: [Porter]}
  gus: {roles: [Fitter]}
