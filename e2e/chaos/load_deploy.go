package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

// deploy does what `baton apply --migrate` does, with the next edition of the ledger's rules.
func (l *load) deploy(ctx context.Context, random *rand.Rand) (err error) {
	var d deployment
	var edition int
	l.note(func(r *record) { edition = len(r.deployments) + 1 })
	request, operator := &batonv1.ApplyRequest{}, l.clients["operator"]
	for _, path := range slices.Sorted(maps.Keys(l.sources)) {
		text := strings.Replace(l.sources[path], "edition := 0", fmt.Sprint("edition := ", edition), 1)
		request.Files = append(request.Files, &batonv1.SourceFile{Path: path, Text: text})
	}
	if d.applied, err = operator.insist(ctx, fmt.Sprint("to apply edition ", edition), func(ctx context.Context, to *baton.Client) error {
		applied, err := batonv1connect.NewDeploymentServiceClient(to.RPC()).Apply(ctx, request)
		d.version = int(applied.GetVersion())
		return err
	}); err != nil {
		return err
	}
	// Meanwhile instances run on both versions.
	pause(l.stopping, 5*dawdle(random))
	report, err := migrate(ctx, operator, d.version)
	if err != nil {
		return err
	}
	d.migrated, d.moved, d.refused = time.Now(), int(report.GetMoved()), int(report.GetRefused())
	l.note(func(r *record) { r.deployments = append(r.deployments, d) })
	pause(l.stopping, 20*dawdle(random))
	return nil
}

func migrate(ctx context.Context, operator *client, version int) (*batonv1.MigrationReport, error) {
	var id string
	_, err := operator.insist(ctx, fmt.Sprint("to migrate to version ", version), func(ctx context.Context, to *baton.Client) error {
		started, err := batonv1connect.NewMigrationServiceClient(to.RPC()).StartMigration(ctx, &batonv1.StartMigrationRequest{Version: uint32(version)})
		id = started.GetId()
		return err
	})
	for err == nil {
		var list *batonv1.ListMigrationsResponse
		_, err = operator.insist(ctx, "to see the end of migration "+id, func(ctx context.Context, from *baton.Client) (err error) {
			list, err = batonv1connect.NewMigrationServiceClient(from.RPC()).ListMigrations(ctx, &batonv1.ListMigrationsRequest{})
			return err
		})
		for _, m := range list.GetMigrations() {
			if m.Id == id && m.Ended != nil {
				return m.Report, nil
			}
		}
		pause(ctx, 100*time.Millisecond)
	}
	return nil, err
}
