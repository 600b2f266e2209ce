# Every dealer in the country is told, including one who has only just registered.
steps:
  - register: {name: bruges, type: Dealer, attributes: {country: BE}}
  - publish: {from: maker, to: office, type: Recall, id: r1, data: {model: T3, country: BE}}
  - expect: {to: bruges, type: Recall, data: {model: T3}}
  - expect: {to: ghent, type: Recall, data: {model: T3}}
  - publish: {from: ghent, to: office, type: Receipt, correlation: maker/r1}
  - publish: {from: bruges, to: office, type: Receipt, correlation: maker/r1}
  - instances: 0
