package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/baton/baton/internal/base/timezone"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/proto/baton/v1/batonv1connect"
)

type figuresCommand struct {
	Subject string `arg:"" optional:"" default:"instances" enum:"instances,activities" help:"instances or activities."`
	By      string `placeholder:"WHAT" help:"Break it down by type, person or an indexed field. For a field called type or person, write field:type."`
	Every   string `default:"auto" enum:"auto,hour,day,week,month" help:"The length of a row: hour, day, week or month."`
	filterFlags
	clientFlags
}

func (c *figuresCommand) Run(ctx context.Context) error {
	request, err := c.request()
	if err != nil {
		return err
	}
	return c.withSearch(func(service batonv1connect.SearchServiceClient) error {
		report, err := service.GetReport(ctx, request)
		if err != nil {
			return err
		}
		warnIfBehind(report.Behind)
		if report.KeptFrom != nil {
			fmt.Fprintf(os.Stderr, "baton: this covers only the time from %s, since earlier history has expired\n", timeCell(report.KeptFrom))
		}
		if c.JSON {
			return printJSON(report)
		}
		return c.print(request, report)
	})
}

func (c *figuresCommand) request() (*batonv1.GetReportRequest, error) {
	filter, err := c.filter()
	request := &batonv1.GetReportRequest{
		Subject:  batonv1.GetReportRequest_Subject(batonv1.GetReportRequest_Subject_value["SUBJECT_"+strings.ToUpper(c.Subject)]),
		Interval: batonv1.GetReportRequest_Interval(batonv1.GetReportRequest_Interval_value["INTERVAL_"+strings.ToUpper(c.Every)]),
		Filter:   filter, Zone: strings.TrimSpace(c.Zone),
	}
	switch c.By {
	case "":
	case "type":
		request.By = batonv1.GetReportRequest_BY_TYPE
	case "person", "performer":
		request.By = batonv1.GetReportRequest_BY_PERSON
	default:
		request.By, request.Field = batonv1.GetReportRequest_BY_FIELD, strings.TrimPrefix(c.By, "field:")
	}
	return request, err
}

func (c *figuresCommand) print(request *batonv1.GetReportRequest, report *batonv1.GetReportResponse) error {
	zone, err := timezone.Named(cmp.Or(request.Zone, "UTC"))
	if err != nil || len(report.Intervals) == 0 {
		return err
	}
	const layout = "2006-01-02 15:04"
	from, to := report.Intervals[0].From.AsTime(), report.Intervals[len(report.Intervals)-1].To.AsTime()
	fmt.Printf("From %s to %s, %s. Times are the median / the 90th percentile.\n\n", from.In(zone).Format(layout), to.In(zone).Format(layout), zone)

	columns := instanceFigures
	if request.Subject == batonv1.GetReportRequest_SUBJECT_ACTIVITIES {
		columns = activityFigures
	}
	rows := [][]string{{strings.ToUpper(cmp.Or(request.Field, c.By, "from"))}}
	for _, column := range columns {
		rows[0] = append(rows[0], column.heading)
	}
	add := func(name string, figures *batonv1.Figures) {
		row := []string{name}
		for _, column := range columns {
			row = append(row, column.cell(cmp.Or(figures, &batonv1.Figures{})))
		}
		rows = append(rows, row)
	}
	if c.By == "" {
		for _, interval := range report.Intervals {
			add(interval.From.AsTime().In(zone).Format(layout), interval.Figures)
		}
	}
	for _, group := range report.Groups {
		add(cmp.Or(group.Name, "(none)"), group.Figures)
	}
	add("Total", report.Total)
	printColumns(rows)
	if report.OtherGroups > 0 {
		fmt.Printf("The total includes %d smaller groups that are not shown.\n", report.OtherGroups)
	}
	return nil
}

type figureColumn struct {
	heading string
	cell    func(*batonv1.Figures) string
}

var (
	beganColumn     = countColumn("BEGAN", (*batonv1.Figures).GetBegan)
	endedColumn     = countColumn("ENDED", (*batonv1.Figures).GetEnded)
	handOversColumn = figureColumn{"HAND-OVERS", handOversCell}

	instanceFigures = []figureColumn{
		beganColumn, endedColumn, spreadColumn("TO FINISH", (*batonv1.Figures).GetToComplete),
		countColumn("BOUNCES", (*batonv1.Figures).GetBounces), countColumn("INCIDENTS", (*batonv1.Figures).GetIncidents), handOversColumn,
	}
	activityFigures = []figureColumn{
		beganColumn, endedColumn, spreadColumn("TO CLAIM", (*batonv1.Figures).GetToClaim),
		spreadColumn("TO COMPLETE", (*batonv1.Figures).GetToComplete), {"DONE BY DUE", dueCell}, handOversColumn,
	}
)

func countColumn(heading string, get func(*batonv1.Figures) uint64) figureColumn {
	return figureColumn{heading, func(f *batonv1.Figures) string { return strconv.FormatUint(get(f), 10) }}
}

func spreadColumn(heading string, get func(*batonv1.Figures) *batonv1.Figures_Spread) figureColumn {
	return figureColumn{heading, func(f *batonv1.Figures) string {
		if get(f).GetCount() == 0 {
			return ""
		}
		return lengthCell(get(f).Median) + " / " + lengthCell(get(f).P90)
	}}
}

func lengthCell(length *durationpb.Duration) string {
	if d := length.AsDuration(); d >= 10*time.Second {
		return d.Round(time.Second).String()
	}
	return length.AsDuration().Round(time.Millisecond).String()
}

func dueCell(f *batonv1.Figures) string {
	if f.Due == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d (%d%%)", f.DoneByDue, f.Due, (200*f.DoneByDue+f.Due)/(2*f.Due))
}

func handOversCell(f *batonv1.Figures) string {
	var causes []string
	for _, cause := range slices.Sorted(maps.Keys(f.HandOvers)) {
		causes = append(causes, fmt.Sprint(f.HandOvers[cause], " ", cause))
	}
	return strings.Join(causes, ", ")
}
