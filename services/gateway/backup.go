package gateway

import (
	"context"
	"net/http"
	"time"

	"github.com/baton/baton/internal/domain/backup"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// backup is the one way to copy the store of `baton up` while it runs, since that opens no port for NATS.
func (g *Gateway) backup(w http.ResponseWriter, r *http.Request, _ edge.Caller) error {
	w.Header().Set("Content-Type", "application/zstd")
	w.Header().Set("Cache-Control", "no-store")
	if err := backup.Take(r.Context(), g.store, w); err != nil {
		edge.Note(r.Context(), "it broke off before its end")
		g.config.Log.Warn("a backup failed", "error", err)
		edge.BreakOff(w)
	}
	return nil
}

func (o operations) RecordBackup(ctx context.Context, _ *batonv1.RecordBackupRequest) (*batonv1.RecordBackupResponse, error) {
	return &batonv1.RecordBackupResponse{}, o.store.RecordBackup(ctx, time.Now())
}
