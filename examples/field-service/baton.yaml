services:
  desk: {type: Desk, attributes: {erp: erp, sms: sms}}
  mill: {type: Plant}
  anvil: {type: Contractor}
  bolt: {type: Contractor}
  crank: {type: Contractor, attributes: {approved: false}}
  # `go run ./dev/standins` plays these two. No request is made while the secrets' variables are unset.
  erp:
    type: Erp
    calls:
      LookupContract:
        method: GET
        url: http://127.0.0.1:8090/contracts/{asset}
        allowPrivate: true
        auth: {bearer: {secretEnv: CALL_ERP_KEY}}
        answers: {200: Contract, 404: NoContract}
        giveUpAfter: 30s
    formats:
      Contract:
        encoding: json
        fields: {number: /contract_no, phone: /contact/mobile}
  sms:
    type: Sms
    calls:
      Text:
        method: POST
        url: http://127.0.0.1:8090/accounts/AC42/messages
        allowPrivate: true
        auth: {basic: {user: AC42, password: {secretEnv: CALL_SMS_TOKEN}}}
    callLimits: {rate: 1/s}
    formats:
      Text:
        encoding: form
        fields: {phone: /To, body: /Body}
        template: {From: "+447700900000"}
users:
  ana: {roles: [Technician]}
  ben: {roles: [Technician]}
  cleo: {roles: [Technician]}
  dora: {roles: [Dispatcher]}
