services:
  office: {type: Office}
  maker: {type: Maker}
  delft: {type: Dealer, attributes: {country: NL}}
  gouda: {type: Dealer, attributes: {country: NL}}
  ghent: {type: Dealer, attributes: {country: BE}}
