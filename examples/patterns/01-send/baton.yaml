services:
  post: {type: Post}
  landlord: {type: Landlord}
  flat1: {type: Tenant}
  flat2: {type: Tenant}
