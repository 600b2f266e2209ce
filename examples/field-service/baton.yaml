services:
  desk: {type: Desk}
  mill: {type: Plant}
  anvil: {type: Contractor}
  bolt: {type: Contractor}
  crank: {type: Contractor, attributes: {approved: false}}
users:
  ana: {roles: [Technician]}
  ben: {roles: [Technician]}
  cleo: {roles: [Technician]}
  dora: {roles: [Dispatcher]}
