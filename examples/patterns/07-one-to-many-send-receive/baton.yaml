services:
  agent: {type: Agent}
  traveller: {type: Traveller}
  heron: {type: Airline}
  swift: {type: Airline}
