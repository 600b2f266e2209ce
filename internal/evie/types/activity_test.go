package types_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/evie/types"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// The rule broker finds an event's message by its number in the contract.
func TestActivityEventsFollowTheContract(t *testing.T) {
	var contract []string
	for number := 1; number < len(batonv1.ActivityEvent_Kind_name); number++ {
		contract = append(contract, strings.NewReplacer("KIND_", "", "_", "").Replace(batonv1.ActivityEvent_Kind(number).String()))
	}
	if got, want := strings.Join(types.ActivityEvents, " "), strings.Join(contract, " "); !strings.EqualFold(got, want) {
		t.Errorf("the language has %s, and the contract %s", got, want)
	}
}
