services:
  lender: {type: Lender}
  branch: {type: Branch}
  bureau: {type: Bureau}
