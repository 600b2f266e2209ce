package edge

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/runtime/telemetry"
)

type status struct {
	http int
	rpc  connect.Code
}

var statuses = map[refusal.Code]status{
	refusal.Invalid:          {http.StatusBadRequest, connect.CodeInvalidArgument},
	refusal.Unauthenticated:  {http.StatusUnauthorized, connect.CodeUnauthenticated},
	refusal.Forbidden:        {http.StatusForbidden, connect.CodePermissionDenied},
	refusal.NotAccepted:      {http.StatusForbidden, connect.CodePermissionDenied},
	refusal.NotFound:         {http.StatusNotFound, connect.CodeNotFound},
	refusal.MethodNotAllowed: {http.StatusMethodNotAllowed, connect.CodeUnimplemented},
	refusal.Conflict:         {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.CursorExpired:    {http.StatusGone, connect.CodeOutOfRange},
	refusal.TooLarge:         {http.StatusRequestEntityTooLarge, connect.CodeInvalidArgument},
	refusal.UnsupportedMedia: {http.StatusUnsupportedMediaType, connect.CodeInvalidArgument},
	refusal.Overloaded:       {http.StatusTooManyRequests, connect.CodeResourceExhausted},
	refusal.Unavailable:      {http.StatusServiceUnavailable, connect.CodeUnavailable},
	refusal.Internal:         {http.StatusInternalServerError, connect.CodeInternal},

	refusal.NotOffered:      {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.NotAsked:        {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.NotHolder:       {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.StaleAssignment: {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.WrongState:      {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.ShortHanded:     {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.TooEarly:        {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.NotSkippable:    {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.NotQualified:    {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.AtCapacity:      {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.UnseenChanges:   {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.NoCachedData:    {http.StatusConflict, connect.CodeFailedPrecondition},
	refusal.IDReused:        {http.StatusBadRequest, connect.CodeInvalidArgument},
	refusal.InvalidResult:   {http.StatusBadRequest, connect.CodeInvalidArgument},
}

// HTTPStatuses returns every code, with its status.
func HTTPStatuses() map[refusal.Code]int {
	all := map[refusal.Code]int{}
	for code, s := range statuses {
		all[code] = s.http
	}
	return all
}

// statusOf takes a code that it does not know, from a newer worklist, for a conflict.
func statusOf(code refusal.Code) status { return cmp.Or(statuses[code], statuses[refusal.Conflict]) }

// refusalFor keeps what went wrong inside from the caller, and logs it instead. It logs the route and never the
// URL, which may hold a token.
func (r *Router) refusalFor(ctx context.Context, route string, err error) *refusal.Error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		if !errors.Is(err, ErrTooManyAnonymous) { // It has its own counter, so that a stranger cannot set off the alert for overload.
			telemetry.Refused(ctx, refused.Code)
		}
		return refused
	}
	if ctx.Err() == nil {
		telemetry.Refused(ctx, refusal.ErrUnavailable.Code)
		r.log.ErrorContext(ctx, "request failed", "route", route, "error", err)
	}
	return refusal.ErrUnavailable
}

func writeRefusal(w http.ResponseWriter, refused *refusal.Error) {
	switch refused.Code {
	case refusal.Unauthenticated:
		w.Header()["Www-Authenticate"] = append([]string{"Bearer"}, w.Header()["Www-Authenticate"]...)
	case refusal.Overloaded, refusal.Unavailable:
		w.Header().Set("Retry-After", retryAfter(refused))
	}
	WriteJSON(w, statusOf(refused.Code).http, refused.Body())
}

func retryAfter(refused *refusal.Error) string {
	return strconv.Itoa(max(1, int(math.Ceil(refused.RetryAfter.Seconds()))))
}

func (r *Router) rpcError(ctx context.Context, procedure string, err error) error {
	if _, own := errors.AsType[*connect.Error](err); own || err == nil {
		return err
	}
	refused := r.refusalFor(ctx, procedure, err)
	if info, ok := connect.CallInfoForServerContext(ctx); ok && (refused.Code == refusal.Overloaded || refused.Code == refusal.Unavailable) {
		info.ResponseHeader().Set("Retry-After", retryAfter(refused))
	}
	failure := connect.NewError(statusOf(refused.Code).rpc, refused.Error())
	detail, err := connectproto.NewErrorDetail(refused.Proto())
	if err != nil {
		return failure
	}
	return failure.WithDetail(detail)
}
