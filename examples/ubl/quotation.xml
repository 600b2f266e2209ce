<?xml version="1.0" encoding="UTF-8"?>
<!-- The prefixes are not those of baton.yaml: only the namespaces count. -->
<q:Quotation xmlns:q="urn:oasis:names:specification:ubl:schema:xsd:Quotation-2"
    xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
    xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <b:UBLVersionID>2.1</b:UBLVersionID>
  <b:ID>Q-5521</b:ID>
  <b:IssueDate>2030-01-02</b:IssueDate>
  <a:RequestForQuotationDocumentReference><b:ID>RFQ-2030-014</b:ID></a:RequestForQuotationDocumentReference>
  <a:SellerSupplierParty>
    <a:Party>
      <a:PartyName><b:Name>Chain &amp; Shackle</b:Name></a:PartyName>
      <a:PostalAddress><b:CityName>Göteborg</b:CityName></a:PostalAddress>
    </a:Party>
  </a:SellerSupplierParty>
  <a:QuotedMonetaryTotal><b:PayableAmount currencyID="EUR">4630.10</b:PayableAmount></a:QuotedMonetaryTotal>
  <a:QuotationLine>
    <a:LineItem>
      <b:ID>1</b:ID>
      <b:Quantity unitCode="MTR">110.5</b:Quantity>
      <b:LineExtensionAmount currencyID="EUR">4221.10</b:LineExtensionAmount>
      <a:Item><b:Name>Anchor chain, 16 mm</b:Name></a:Item>
    </a:LineItem>
  </a:QuotationLine>
  <a:QuotationLine>
    <a:LineItem>
      <b:ID>2</b:ID>
      <b:Quantity unitCode="EA">4</b:Quantity>
      <b:LineExtensionAmount currencyID="EUR">409.00</b:LineExtensionAmount>
      <a:Item><b:Name>Swivel</b:Name></a:Item>
    </a:LineItem>
  </a:QuotationLine>
</q:Quotation>
