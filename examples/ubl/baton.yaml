services:
  exchange: {type: Exchange}

  # UBL fixes the order of elements, and Baton writes them in that of the template, and then of the fields.
  buyer:
    type: Buyer
    formats: &ubl
      Request:
        encoding: xml
        namespaces:
          "": urn:oasis:names:specification:ubl:schema:xsd:RequestForQuotation-2
          cac: &cac urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2
          cbc: &cbc urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2
        root: /RequestForQuotation
        template: <RequestForQuotation><cbc:UBLVersionID>2.1</cbc:UBLVersionID></RequestForQuotation>
        id: cbc:ID
        fields:
          number: cbc:ID
          issued: [cbc:IssueDate, cbc:IssueTime]
          due: cbc:SubmissionDueDate
          notes: cbc:Note
          currency: cbc:PricingCurrencyCode
          buyer:
            at: cac:OriginatorCustomerParty/cac:Party
            fields: &party {name: "cac:PartyName[1]/cbc:Name", city: cac:PostalAddress/cbc:CityName}
          seller: &seller {at: cac:SellerSupplierParty/cac:Party, fields: *party}
          lines:
            at: cac:RequestForQuotationLine
            fields: &line
              number: cac:LineItem/cbc:ID
              quantity: cac:LineItem/cbc:Quantity
              unit: cac:LineItem/cbc:Quantity/@unitCode
              amount: cac:LineItem/cbc:LineExtensionAmount
              currency: cac:LineItem/cbc:LineExtensionAmount/@currencyID
              item: cac:LineItem/cac:Item/cbc:Name
      Quotation:
        encoding: xml
        namespaces: {"": "urn:oasis:names:specification:ubl:schema:xsd:Quotation-2", cac: *cac, cbc: *cbc}
        root: /Quotation
        template: <Quotation><cbc:UBLVersionID>2.1</cbc:UBLVersionID></Quotation>
        id: cbc:ID
        fields:
          number: cbc:ID
          issued: cbc:IssueDate
          request: cac:RequestForQuotationDocumentReference/cbc:ID
          seller: *seller
          payable: cac:QuotedMonetaryTotal/cbc:PayableAmount
          currency: cac:QuotedMonetaryTotal/cbc:PayableAmount/@currencyID
          lines: {at: cac:QuotationLine, fields: *line}

  supplier: {type: Supplier, formats: *ubl}
