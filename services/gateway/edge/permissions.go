package edge

import (
	rpc "github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// Permission says who may use a route or an RPC.
type Permission struct {
	Callers Kind
	// Public needs no token.
	Public bool
	// ActivityTokens lets in tokens that are good for one activity. The handler must keep them to it.
	ActivityTokens bool
	// Trackers may give the token as a Basic password or as ?token=, since that is all that some apps can send.
	Trackers bool
}

// permissions is the whole access policy, by route pattern or procedure. Mounting anything that is not here panics.
var permissions = map[string]Permission{
	"GET /healthz": {Public: true},
	"GET /readyz":  {Public: true},
	"GET /v1/me":   {Callers: AnyCaller, ActivityTokens: true},

	"POST /v1/services/{to}/events/{type}": {Callers: Service},
	"GET /v1/inbox":                        {Callers: Service},

	rpc.DirectoryServiceListDirectoryProcedure:    {Callers: Operator},
	rpc.DirectoryServiceChangeDirectoryProcedure:  {Callers: Operator},
	rpc.DirectoryServiceIssueTokenProcedure:       {Callers: Operator},
	rpc.DeploymentServiceApplyProcedure:           {Callers: Operator},
	rpc.DeploymentServiceGetDeploymentProcedure:   {Callers: Operator},
	rpc.OperationsServiceListInstancesProcedure:   {Callers: Operator},
	rpc.OperationsServiceGetInstanceProcedure:     {Callers: Operator},
	rpc.OperationsServiceCountInstancesProcedure:  {Callers: Operator},
	rpc.OperationsServiceListIncidentsProcedure:   {Callers: Operator},
	rpc.OperationsServiceResolveIncidentProcedure: {Callers: Operator},
}
