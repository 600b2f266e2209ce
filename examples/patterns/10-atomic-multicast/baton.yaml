services:
  secretary: {type: Secretary}
  chair: {type: Chair}
  finance: {type: Director}
  legal: {type: Director}
  sales: {type: Director}
