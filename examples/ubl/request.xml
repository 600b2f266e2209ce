<?xml version="1.0" encoding="UTF-8"?>
<RequestForQuotation xmlns="urn:oasis:names:specification:ubl:schema:xsd:RequestForQuotation-2"
    xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
    xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <cbc:UBLVersionID>2.1</cbc:UBLVersionID>
  <cbc:ID>RFQ-2030-014</cbc:ID>
  <cbc:IssueDate>2030-01-01</cbc:IssueDate>
  <cbc:IssueTime>00:45:00+01:00</cbc:IssueTime>
  <cbc:SubmissionDueDate>2030-01-08</cbc:SubmissionDueDate>
  <cbc:Note>Deliver to the slipway, not the office.</cbc:Note>
  <cbc:PricingCurrencyCode>EUR</cbc:PricingCurrencyCode>
  <cac:OriginatorCustomerParty>
    <cac:Party>
      <cac:PartyName><cbc:Name>Förde Werft</cbc:Name></cac:PartyName>
      <cac:PostalAddress><cbc:CityName>Eckernförde</cbc:CityName></cac:PostalAddress>
    </cac:Party>
  </cac:OriginatorCustomerParty>
  <cac:SellerSupplierParty>
    <cac:Party>
      <cac:PartyName><cbc:Name>Chain &amp; Shackle</cbc:Name></cac:PartyName>
    </cac:Party>
  </cac:SellerSupplierParty>
  <cac:RequestForQuotationLine>
    <cac:LineItem>
      <cbc:ID>1</cbc:ID>
      <cbc:Quantity unitCode="MTR">110.5</cbc:Quantity>
      <cac:Item><cbc:Name>Anchor chain, 16 mm</cbc:Name></cac:Item>
    </cac:LineItem>
  </cac:RequestForQuotationLine>
  <cac:RequestForQuotationLine>
    <cac:LineItem>
      <cbc:ID>2</cbc:ID>
      <cbc:Quantity unitCode="EA">4</cbc:Quantity>
      <cac:Item><cbc:Name>Swivel</cbc:Name></cac:Item>
    </cac:LineItem>
  </cac:RequestForQuotationLine>
</RequestForQuotation>
