package history

import (
	"context"

	"github.com/baton/baton/internal/directory"
	"github.com/baton/baton/internal/evie/value"
	"github.com/baton/baton/internal/people"
	"github.com/baton/baton/internal/refusal"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// Service serves HistoryService.
type Service struct {
	Index     *Index
	Directory *directory.View
}

// ListHistory gives each event's data as JSON, so that a reader needs no types.
func (s Service) ListHistory(ctx context.Context, request *batonv1.ListHistoryRequest) (*batonv1.ListHistoryResponse, error) {
	if request.Key == "" {
		return nil, refusal.At(refusal.Invalid, "key", "give a process instance's id, a ref or a correlation")
	}
	entries, next, err := s.Index.Exchange(ctx, request.Key, request.After, people.PageSize(request.Limit))
	if err != nil {
		return nil, err
	}
	catalog := s.Directory.Catalog()
	response := &batonv1.ListHistoryResponse{Next: next}
	for _, entry := range entries {
		line := &batonv1.HistoryLine{Entry: entry}
		if event := entry.Event; event != nil {
			if message := catalog.Messages[event.Type]; message != nil && len(event.Data) > 0 {
				line.Data = string(value.AppendJSON(nil, value.DecodeEvent(catalog, message, event.Data)))
			}
			line.Ref, event.Data = directory.Ref(event), nil
		}
		response.Lines = append(response.Lines, line)
	}
	return response, nil
}
