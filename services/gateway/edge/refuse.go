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

	"github.com/baton/baton/internal/refusal"
	"github.com/baton/baton/internal/telemetry"
	batonv1 "github.com/baton/baton/proto/baton/v1"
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

	// The worklist's own. Any other of its codes is a conflict with the state of the work.
	"invalid_result": {http.StatusBadRequest, connect.CodeInvalidArgument},
	"id_reused":      {http.StatusBadRequest, connect.CodeInvalidArgument},
}

func statusOf(code refusal.Code) status { return cmp.Or(statuses[code], statuses[refusal.Conflict]) }

var errUnavailable = refusal.New(refusal.Unavailable, "Baton could not finish this; send it again unchanged")

// refusalFor keeps what went wrong inside from the caller, and logs it instead. It logs the route and never the
// URL, which may hold a token.
func (r *Router) refusalFor(ctx context.Context, route string, err error) *refusal.Error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		telemetry.Refused(ctx, refused.Code)
		return refused
	}
	if ctx.Err() == nil {
		telemetry.Refused(ctx, errUnavailable.Code)
		r.log.ErrorContext(ctx, "request failed", "route", route, "error", err)
	}
	return errUnavailable
}

func writeRefusal(w http.ResponseWriter, refused *refusal.Error) {
	switch refused.Code {
	case refusal.Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case refusal.Overloaded, refusal.Unavailable:
		w.Header().Set("Retry-After", retryAfter(refused))
	}
	WriteJSON(w, statusOf(refused.Code).http, struct {
		Code    refusal.Code    `json:"code"`
		Message string          `json:"message"`
		Fields  []refusal.Field `json:"fields,omitempty"`
	}{refused.Code, refused.Error(), refused.Fields})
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
	fields := make([]*batonv1.RefusalDetail_Field, len(refused.Fields))
	for i, f := range refused.Fields {
		fields[i] = &batonv1.RefusalDetail_Field{Path: f.Path, Message: f.Message}
	}
	detail, err := connectproto.NewErrorDetail(&batonv1.RefusalDetail{Code: string(refused.Code), Message: refused.Message, Fields: fields})
	if err != nil {
		return failure
	}
	return failure.WithDetail(detail)
}
