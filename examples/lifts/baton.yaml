services:
  desk: {type: Desk}
  planner:
    type: Planner
    attributes: &calendar
      zone: Europe/Berlin
      holidays: [2030-01-01, 2030-04-19, 2030-04-22, 2030-05-01, 2030-05-30, 2030-06-10, 2030-10-03, 2030-12-25, 2030-12-26]
  workshop: {type: Workshop, attributes: *calendar}

  register: {type: Register}
  hotline: {type: Hotline}
  pager: {type: Pager}
  hansa: {type: Subcontractor, attributes: {regions: [north, east]}}
  rhein: {type: Subcontractor, attributes: {regions: [north, west]}}
  alpen: {type: Subcontractor, attributes: {regions: [south]}}

  # `go run ./erp` plays it. No request is made while CALL_ERP_KEY is unset.
  erp:
    type: Erp
    calls:
      LookupContract:
        method: GET
        url: http://127.0.0.1:8091/lifts/{lift}/contract
        allowPrivate: true
        auth: {bearer: {secretEnv: CALL_ERP_KEY}}
        answers: {200: Contract, 404: NoContract}
        giveUpAfter: 30s

# The people whom the scenarios need. The others are in people.csv.
users:
  ana:
    roles: [Technician]
    territories: [north]
    skills: [traction, ropes, {name: hydraulic, until: 2030-06-30}]
    shifts: &days {zone: Europe/Berlin, weekly: {mon-fri: "07:30-16:30"}}
  ben:
    roles: [Technician]
    territories: [north]
    skills: [traction, ropes, hydraulic]
    shifts: {<<: *days, absent: [2030-08-05 to 2030-08-23]}
  cem:
    roles: [Technician]
    territories: [north]
    skills: [traction, ropes]
    shifts: &onCall {<<: *days, onCall: {mon-fri: "16:30-07:30", weekends: "07:30-07:30"}}
  edda: {roles: [Technician], territories: [east], skills: [traction, hydraulic, ropes], shifts: *onCall}
  sepp: {roles: [Technician], territories: [south], skills: [traction, hydraulic, ropes], shifts: *onCall}
  wim: {roles: [Technician], territories: [west], skills: [traction, hydraulic, ropes], shifts: *onCall}

  dora: {supervises: [north]}
  emil: {supervises: [east]}
  sofia: {supervises: [south]}
  wanda: {supervises: [west]}
  nils: {supervises: [north, east, south, west]}
