package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/harness"
)

func TestEndedActivityGoesAfterItsRetention(t *testing.T) {
	t.Parallel()
	b := harness.Up(t, harness.Example("field-service"), "--activity-retention", "1s")
	create := func(key string) string {
		return strings.TrimSpace(b.Must("operator", "activities", "create", "Inspect", "--role", "Technician", "--key", key))
	}
	open, ended := create("open"), create("ended")
	b.Must("operator", "activities", "abort", ended)
	harness.Eventually(t, func() error {
		if listed := b.Must("operator", "activities", "list", "--json"); strings.Contains(listed, ended) || !strings.Contains(listed, open) {
			return fmt.Errorf("want only the open activity, %s:\n%s", open, listed)
		}
		return nil
	})
}
