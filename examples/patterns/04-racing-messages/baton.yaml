services:
  bookings: {type: Bookings}
  guest: {type: Guest}
  hotel: {type: Hotel}
