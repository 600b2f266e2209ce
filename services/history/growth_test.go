package history_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/baton/baton/dev/postgrestest"
	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// BenchmarkGrowth makes the figures in docs/performance.md: a month of ended instances, at two sizes.
func BenchmarkGrowth(b *testing.B) {
	view := play(b, 1, 1).rig.Directory()
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			database := ""
			if postgrestest.Programs != "" {
				database = postgrestest.New(b).URL
			}
			s, month := newSite(b, database, view), time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
			s.fill(month, size)
			began := time.Now()
			s.start()
			s.awaitCatchingUp()
			fmt.Printf("Building the database of %d took %v\n", size, time.Since(began).Round(time.Millisecond))
			s.benchmarkSearches(b, month)
			s.benchmarkReports(b, month, size)
		})
	}
}

func (s *site) benchmarkSearches(b *testing.B, month time.Time) {
	value := func(field, text string) []*batonv1.IndexedValue {
		return []*batonv1.IndexedValue{{Field: field, Value: text}}
	}
	for _, c := range []struct {
		name   string
		filter *batonv1.Filter
	}{
		{"newest", &batonv1.Filter{}},
		{"rare value", &batonv1.Filter{Where: value("customer", "c77")}},
		{"common value", &batonv1.Filter{Where: value("size", "Large"), Service: "north"}},
		{"rare state", &batonv1.Filter{States: []string{"cancelled"}, Service: "north", Type: "Order"}},
		{"old version", &batonv1.Filter{Version: 1, States: []string{"ended"}}},
		{"rare prefix", &batonv1.Filter{Prefix: "buyer/o00777"}},
		{"common prefix", &batonv1.Filter{Prefix: "buyer/"}},
		{"one day", &batonv1.Filter{From: timestamppb.New(month), To: timestamppb.New(month.AddDate(0, 0, 1))}},
	} {
		b.Run("search/"+c.name, func(b *testing.B) {
			for b.Loop() {
				found, err := s.SearchInstances(s.as(everything), &batonv1.SearchInstancesRequest{Filter: proto.CloneOf(c.filter)})
				if must(b, err); len(found.Instances) == 0 {
					b.Fatal("nothing was found")
				}
			}
		})
	}
	b.Run("history of a ref", func(b *testing.B) {
		for b.Loop() {
			found, err := s.ListHistory(b.Context(), &batonv1.ListHistoryRequest{Key: "buyer/o0000777"})
			if must(b, err); len(found.Lines) == 0 {
				b.Fatal("nothing was found")
			}
		}
	})
}

func (s *site) benchmarkReports(b *testing.B, month time.Time, size int) {
	for _, by := range []batonv1.GetReportRequest_By{0, batonv1.GetReportRequest_BY_TYPE, batonv1.GetReportRequest_BY_FIELD} {
		b.Run("report/"+by.String(), func(b *testing.B) {
			for b.Loop() {
				request := &batonv1.GetReportRequest{
					Subject: batonv1.GetReportRequest_SUBJECT_INSTANCES, By: by,
					Filter: &batonv1.Filter{From: timestamppb.New(month), To: timestamppb.New(month.AddDate(0, 1, 0))},
				}
				if by == batonv1.GetReportRequest_BY_FIELD {
					request.Field = "size"
				}
				report, err := s.GetReport(s.as(everything), request)
				if must(b, err); int(report.Total.Ended) != size {
					b.Fatal(report.Total)
				}
			}
		})
	}
}

// fill writes the history of instances that take up to an hour each, evenly over 30 days. A customer has 13 of them.
func (s *site) fill(from time.Time, size int) {
	random := rand.New(rand.NewPCG(1, 0))
	var entries []proto.Message
	for n := range size {
		began, id := from.Add(30*24*time.Hour/time.Duration(size)*time.Duration(n)), fmt.Sprintf("%08x-%x", random.Uint32(), n)
		service, state := []string{"north", "south"}[n%2], batonv1.InstanceSummary_STATE_FINISHED
		if n%(size/20) == 0 {
			state = batonv1.InstanceSummary_STATE_CANCELLED
		}
		event := &batonv1.Event{Type: []string{"shop.Order", "shop.Order", "shop.Rush"}[n%3], Sender: "buyer", Id: fmt.Sprintf("o%07d", n)}
		values := []*batonv1.IndexedValue{
			{Field: "customer", Value: fmt.Sprint("c", n%(size/13))}, {Field: "size", Value: []string{"Small", "Large"}[random.IntN(2)]},
		}
		summary := &batonv1.InstanceSummary{Version: uint32(1 + 4*n/size), State: state}
		entries = append(entries,
			&batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_STARTED, Time: timestamppb.New(began), Service: service, Instance: id, Event: event, Values: values, Summary: summary},
			&batonv1.InstanceEntry{Kind: batonv1.InstanceEntry_KIND_ENDED, Time: timestamppb.New(began.Add(time.Duration(random.IntN(3600)) * time.Second)), Service: service, Instance: id, Summary: summary})
		if len(entries) == 2000 {
			s.write(entries)
			entries = nil
		}
	}
}
