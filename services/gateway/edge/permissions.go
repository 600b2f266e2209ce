package edge

import (
	"maps"

	rpc "github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// Permission says who may use a route or an RPC.
type Permission struct {
	Callers Kind
	// Public needs no token.
	Public bool
	// SigningIn is for a public route that calls the identity provider, and so is limited for each address.
	SigningIn bool
	// ActivityTokens lets in tokens that are good for one activity. The handler must keep them to it.
	ActivityTokens bool
	// Trackers may give the token as a Basic password, as ?token= or in the path, since that is all that some apps can send.
	Trackers bool
	// Finishing lets in users whose sign-in has ended. The handler must keep them to the work that they hold.
	Finishing bool
	// Publishes marks the routes that take events, on which the heaviest callers are slowed under strain.
	// A signature lets a service in on these alone.
	Publishes bool
	// Recorded puts a GET in the audit trail. Whatever else an operator calls is there unasked.
	Recorded bool
}

// Permissions returns the whole policy, by route pattern or procedure.
func Permissions() map[string]Permission { return maps.Clone(permissions) }

var (
	trackers   = Permission{Callers: User | DeviceGateway, Trackers: true, Finishing: true}
	publishers = Permission{Callers: Service, Publishes: true}
)

// permissions is the whole access policy, by route pattern or procedure. Mounting anything that is not here panics.
// Add Supervisor only to what keeps to the caller's Scope, and ReadOnly only to what changes nothing and shows no secret.
var permissions = map[string]Permission{
	"GET /healthz":  {Public: true},
	"GET /readyz":   {Public: true},
	"GET /app/":     {Public: true},
	"GET /console/": {Public: true},
	"GET /v1/me":    {Callers: AnyCaller, ActivityTokens: true, Finishing: true},

	"POST /v1/services/{to}/events/{type}": publishers,
	"POST /v1/services/{to}/events":        publishers,
	"POST /v1/services/{to}/raw":           publishers,
	"OPTIONS /v1/services/{to}/events":     publishers,
	"OPTIONS /v1/services/{to}/raw":        publishers,
	"GET /v1/inbox":                        {Callers: Service},
	"GET /v1/openapi.json":                 {Callers: Service},

	"POST /v1/heartbeats":           {Callers: User | DeviceGateway, ActivityTokens: true, Finishing: true},
	"POST /v1/heartbeats/owntracks": trackers,
	"POST /v1/heartbeats/osmand":    trackers,
	"GET /v1/heartbeats/osmand":     trackers,
	"POST /v1/heartbeats/traccar":   trackers,
	"POST /v1/heartbeats/overland":  trackers,

	"POST /v1/heartbeats/osmand/{token}": trackers,
	"GET /v1/heartbeats/osmand/{token}":  trackers,

	rpc.TrackerServiceSetUpTrackerProcedure: {Callers: User | Operator | Supervisor},

	"GET /v1/backup": {Callers: Operator, Recorded: true},
	"GET /v1/export": {Callers: Operator | Supervisor | ReadOnly, Recorded: true},

	"GET /v1/sign-in":          {Public: true},
	"GET /v1/sign-in/start":    {Public: true, SigningIn: true},
	"GET /v1/sign-in/callback": {Public: true, SigningIn: true},
	"POST /v1/sign-in/renew":   {Callers: User, Finishing: true},
	"POST /v1/sign-out":        {Callers: AnyCaller, Finishing: true},

	"POST /v1/files":     {Callers: Service | User | Operator, ActivityTokens: true, Finishing: true},
	"GET /v1/files/{id}": {Callers: Service | User | Operator | Supervisor | ReadOnly, ActivityTokens: true, Finishing: true},

	// Others than operators reach only what they uploaded.
	"GET /v1/files":         {Callers: Service | User | Operator | ReadOnly},
	"DELETE /v1/files/{id}": {Callers: Service | User | Operator},

	rpc.WorklistServiceGetListsProcedure:    {Callers: User, ActivityTokens: true, Finishing: true},
	rpc.WorklistServiceWatchListsProcedure:  {Callers: User, ActivityTokens: true, Finishing: true},
	rpc.WorklistServiceActProcedure:         {Callers: User, ActivityTokens: true, Finishing: true},
	rpc.WorklistServiceGetStandingProcedure: {Callers: User, Finishing: true},
	rpc.WorklistServiceSetDutyProcedure:     {Callers: User, Finishing: true},
	rpc.WorklistServiceSignOffProcedure:     {Callers: User, Finishing: true},

	rpc.PushServiceGetPushKeyProcedure:  {Callers: User},
	rpc.PushServiceSubscribeProcedure:   {Callers: User},
	rpc.PushServiceUnsubscribeProcedure: {Callers: User, Finishing: true},

	// A service reaches only the activities that it created.
	rpc.ActivityServiceCreateActivityProcedure:  {Callers: Service | Operator},
	rpc.ActivityServiceGetActivityProcedure:     {Callers: Service | Operator | Supervisor | ReadOnly},
	rpc.ActivityServiceWatchActivityProcedure:   {Callers: Service | Operator | Supervisor | ReadOnly},
	rpc.ActivityServiceListActivitiesProcedure:  {Callers: Service | Operator | Supervisor | ReadOnly},
	rpc.ActivityServiceGetStoryProcedure:        {Callers: Service | Operator | Supervisor | ReadOnly},
	rpc.ActivityServiceAbortActivityProcedure:   {Callers: Service | Operator | Supervisor},
	rpc.ActivityServiceAssignActivityProcedure:  {Callers: Service | Operator | Supervisor},
	rpc.ActivityServiceReleaseActivityProcedure: {Callers: Service | Operator | Supervisor},

	rpc.AccessServiceIssueTokenProcedure:   {Callers: Operator | Supervisor},
	rpc.AccessServiceRevokeTokensProcedure: {Callers: Operator | Supervisor},
	rpc.AccessServiceListAuditProcedure:    {Callers: Operator | ReadOnly},

	rpc.KeyServiceListKeysProcedure:   {Callers: Operator | ReadOnly},
	rpc.KeyServiceRotateKeysProcedure: {Callers: Operator},
	rpc.KeyServiceRetireKeyProcedure:  {Callers: Operator},

	rpc.PresenceServiceGetPresenceProcedure:   {Callers: Operator | Supervisor | ReadOnly},
	rpc.PresenceServiceListPresenceProcedure:  {Callers: Operator | Supervisor | ReadOnly},
	rpc.PresenceServiceSetUserDutyProcedure:   {Callers: Operator | Supervisor},
	rpc.PresenceServiceErasePresenceProcedure: {Callers: Operator},

	rpc.ErasureServiceEraseProcedure: {Callers: Operator},

	rpc.BoardServiceGetBoardProcedure:       {Callers: Operator | Supervisor | ReadOnly},
	rpc.BoardServiceListCandidatesProcedure: {Callers: Operator | Supervisor | ReadOnly},

	rpc.DeliveryServiceListWebhooksProcedure:  {Callers: Operator | ReadOnly},
	rpc.DeliveryServiceListInboxesProcedure:   {Callers: Operator | ReadOnly},
	rpc.DeliveryServiceListParkedProcedure:    {Callers: Operator | ReadOnly},
	rpc.DeliveryServiceResendParkedProcedure:  {Callers: Operator},
	rpc.DeliveryServiceDiscardParkedProcedure: {Callers: Operator},

	rpc.HistoryServiceListHistoryProcedure: {Callers: Operator | ReadOnly},
	rpc.HistoryServiceListBouncesProcedure: {Callers: Operator | ReadOnly},

	rpc.SearchServiceSearchInstancesProcedure:   {Callers: Operator | ReadOnly},
	rpc.SearchServiceSearchActivitiesProcedure:  {Callers: Operator | Supervisor | ReadOnly},
	rpc.SearchServiceGetReportProcedure:         {Callers: Operator | Supervisor | ReadOnly},
	rpc.SearchServiceListIndexedFieldsProcedure: {Callers: Operator | Supervisor | ReadOnly},

	rpc.DirectoryServiceListDirectoryProcedure:   {Callers: Operator | Supervisor | ReadOnly},
	rpc.DirectoryServiceChangeDirectoryProcedure: {Callers: Operator},
	rpc.DeploymentServiceApplyProcedure:          {Callers: Operator},
	rpc.DeploymentServiceGetDeploymentProcedure:  {Callers: Operator | ReadOnly},

	rpc.ImportServiceImportUsersProcedure: {Callers: Operator},
	rpc.ImportServicePublishRowsProcedure: {Callers: Service},

	rpc.MigrationServicePlanMigrationProcedure:  {Callers: Operator | ReadOnly},
	rpc.MigrationServiceStartMigrationProcedure: {Callers: Operator},
	rpc.MigrationServiceListMigrationsProcedure: {Callers: Operator | ReadOnly},

	rpc.OperationsServiceCancelInstancesProcedure:     {Callers: Operator},
	rpc.OperationsServiceGroupIncidentsProcedure:      {Callers: Operator | ReadOnly},
	rpc.OperationsServiceResolveIncidentsProcedure:    {Callers: Operator},
	rpc.OperationsServiceListInstancesProcedure:       {Callers: Operator | ReadOnly},
	rpc.OperationsServiceGetInstanceProcedure:         {Callers: Operator | ReadOnly},
	rpc.OperationsServiceCountInstancesProcedure:      {Callers: Operator | ReadOnly},
	rpc.OperationsServiceCancelInstanceProcedure:      {Callers: Operator},
	rpc.OperationsServiceListIncidentsProcedure:       {Callers: Operator | ReadOnly},
	rpc.OperationsServiceGetIncidentProcedure:         {Callers: Operator | ReadOnly},
	rpc.OperationsServiceResolveIncidentProcedure:     {Callers: Operator},
	rpc.OperationsServiceListSetAsideStepsProcedure:   {Callers: Operator | ReadOnly},
	rpc.OperationsServiceResolveSetAsideStepProcedure: {Callers: Operator},
	rpc.OperationsServiceListAcceptedEventsProcedure:  {Callers: Operator | ReadOnly},
	rpc.OperationsServicePublishTestEventProcedure:    {Callers: Operator},
	rpc.OperationsServiceRecordBackupProcedure:        {Callers: Operator},
	rpc.OperationsServiceGetMapTilesProcedure:         {Callers: Operator | Supervisor | ReadOnly},
}
