package history_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/internal/domain/directory"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

func TestAJobCountsForEachOfItsCrew(t *testing.T) {
	at := timestamppb.New(time.Now().Add(-time.Minute))
	var entries []proto.Message
	for id, crew := range map[string][]string{"1": {"ana", "ben", "c&y +ben"}, "2": {"ben"}, "3": {"ana", "benny"}} {
		entries = append(entries, &batonv1.ActivityEntry{
			Kind: batonv1.ActivityEntry_KIND_COMPLETED, State: batonv1.ActivityState_ACTIVITY_STATE_COMPLETED, Activity: id, Type: "Job", Time: at,
			Summary: &batonv1.ActivitySummary{Created: at, Performer: crew[0], Mates: crew[1:]},
		})
	}
	onEachDatabase(t, func(t *testing.T, database string) {
		s := newSite(t, database, directory.New(nil))
		s.start()
		s.write(entries)
		s.awaitCatchingUp()
		// With a rarer term beside it, the performer is tested on each row, and not looked up.
		for prefix, want := range map[string]string{"": "2[]1[ben c&y +ben]", "1": "1[ben c&y +ben]", "3": ""} {
			found, err := s.SearchActivities(s.as(everything), &batonv1.SearchActivitiesRequest{Filter: &batonv1.Filter{Performer: "ben", Prefix: prefix}})
			must(t, err)
			var got []string
			for _, a := range found.Activities {
				got = append(got, fmt.Sprintf("%s%v", a.Id, a.Mates))
			}
			if strings.Join(got, "") != want {
				t.Errorf("with the prefix %q, ben has %s", prefix, got)
			}
		}
		report, err := s.GetReport(s.as(everything), &batonv1.GetReportRequest{
			Subject: batonv1.GetReportRequest_SUBJECT_ACTIVITIES, By: batonv1.GetReportRequest_BY_PERSON,
		})
		must(t, err)
		got := []string{fmt.Sprint(report.Total.Ended)}
		for _, group := range report.Groups {
			got = append(got, fmt.Sprintf("%s %d", group.Name, group.Figures.Ended))
		}
		if strings.Join(got, ", ") != "3, ana 2, ben 2, benny 1, c&y +ben 1" {
			t.Errorf("the report has %s", got)
		}
	})
}
