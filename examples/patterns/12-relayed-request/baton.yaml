services:
  insurer: {type: Insurer}
  client: {type: Client}
  glazier: {type: Repairer}
