package edge

import (
	"strings"
	"testing"

	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func TestAnIDThatWasNeverIssuedIsNoticed(t *testing.T) {
	ours, theirs := keyOf(1, 'a'), keyOf(2, 'b')
	tokens, id := NewTokens(fixed(ours), withFleet()), withCheck(ours.Secret, "ABCDEFGHIJ")
	grant, _ := tokens.Describe(signed(t, ours, "fleet", 1))
	for _, issued := range []string{" " + strings.ToLower(id), tokens.NewID(), grant.ID} {
		if _, sure, err := tokens.ReadID(issued); !sure {
			t.Errorf("%s is not known: %v", issued, err)
		}
	}
	for at := range id {
		for _, wrong := range "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567" {
			mistyped := id[:at] + string(wrong) + id[at+1:]
			if _, _, err := tokens.ReadID(mistyped); err == nil && mistyped != id {
				t.Errorf("%s passes for %s", mistyped, id)
			}
		}
	}
	if _, _, err := NewTokens(fixed(theirs), withFleet()).ReadID(id); err == nil {
		t.Error("another store knows the id")
	}
	if _, sure, err := NewTokens(fixed(ours, theirs), withFleet()).ReadID(id); !sure {
		t.Errorf("a store that kept the tokens does not know the id: %v", err)
	}
	if _, sure, err := NewTokens(fixed(&recordv1.TokenKey{Number: 1, Secret: ours.Secret[:32]}, theirs), withFleet()).ReadID("AAAAAAAAAAAAAAAA"); sure || err != nil {
		t.Errorf("an id that may be of format 1 gave %v, %v", sure, err)
	}
}
