package contextcollector_test

import (
	"testing"
	"time"

	"github.com/baton/baton/dev/peopletest"
	"github.com/baton/baton/internal/domain/directory"
	"github.com/baton/baton/internal/runtime/virtual"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

func TestSomeoneSignedOutEverywhereIsOfferedNothingUntilTheyReportAgain(t *testing.T) {
	r := peopletest.New(t, virtual.Options{Partitions: 2, Reload: true}, `name:"ana"`, `name:"ben"`)
	r.Live(`user:"ben"`)
	r.Once(`user:"ana" device:"phone"`)
	before, held := r.Create(""), r.Create("")
	r.Do("ana", held, `CLAIM device:"phone"`)
	r.Want(r.Get(before).Offered, "[ana ben]")

	r.Must(r.Change(directory.Change{Revoke: &recordv1.Revocation{Bearer: "ana"}}))
	r.Want(r.Get(r.Create("")).Offered, "[ben]")
	r.Want(r.Get(before).Offered, "[ben]")
	r.Want(r.Get(held).Holder, "ana")

	r.Once(`user:"ana" device:"phone"`)
	r.Want(r.Get(r.Create("")).Offered, "[ana ben]")
	r.Must(r.Change(directory.Change{Revoke: &recordv1.Revocation{Bearer: "ana"}}))
	r.Pass(90 * time.Second)
	r.Want(r.State(held), "DELEGATED")
}

func TestRevokingEveryoneSignsOutTheUsersOfEachPartition(t *testing.T) {
	r := peopletest.New(t, virtual.Options{Partitions: 2, Reload: true}, `name:"ana"`, `name:"ben"`, `name:"cy"`, `name:"dora"`)
	for _, user := range []string{"ana", "ben", "cy", "dora"} {
		r.Once(`user:"` + user + `" device:"` + user + `-phone"`)
	}
	r.Want(r.Get(r.Create("")).Offered, "[ana ben cy dora]")
	r.Must(r.Change(directory.Change{Revoke: &recordv1.Revocation{Everyone: true}}))
	r.Once(`user:"ben" device:"ben-phone"`)
	r.Want(r.Get(r.Create("")).Offered, "[ben]")
}
