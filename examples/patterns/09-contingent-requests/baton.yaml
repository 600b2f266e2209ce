services:
  dispatch: {type: Dispatch}
  driver: {type: Driver}
  north: {type: Garage}
  south: {type: Garage}
