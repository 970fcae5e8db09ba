package cluster

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// The server itself says when each schedule would start.
func TestSchedulesStartAsInACrontab(t *testing.T) {
	queue := testenv.Queue(t)
	temporal, err := client.Dial(client.Options{HostPort: os.Getenv("TEMPORAL_ADDRESS")})
	must(t, err)
	defer temporal.Close()
	for _, c := range []struct{ line, zone, from, want string }{
		{"0 2 * * *", "Europe/Berlin", "2040-03-24", "03-24 02:00, 03-25 03:00, 03-26 02:00"},
		{"30 2 * * 7", "America/New_York", "2041-03-01", "03-03 02:30, 03-10 03:00, 03-17 02:30"},
		{"30 2 * * 6", "America/New_York", "2041-03-01", "03-02 02:30, 03-09 02:30, 03-16 02:30"},
		{"15 4 1 * mon", "UTC", "2040-01-29", "01-30 04:15, 02-01 04:15, 02-06 04:15"},
		{"0 0 * * 6-7 # weekends", "UTC", "2040-01-02", "01-07 00:00, 01-08 00:00, 01-14 00:00"},
		{"@monthly", "Asia/Tokyo", "2040-01-20", "02-01 00:00"},
	} {
		zone, err := time.LoadLocation(c.zone)
		must(t, err)
		from, err := time.ParseInLocation(time.DateOnly, c.from, zone)
		must(t, err)
		spec, err := specOf(c.line, zone, from.AddDate(-12, 0, 0))
		must(t, err)
		id := testenv.Queue(t)
		schedule, err := temporal.ScheduleClient().Create(t.Context(), client.ScheduleOptions{
			ID: id, Spec: spec, Paused: true, Action: &client.ScheduleWorkflowAction{Workflow: nightlyWorkflow, TaskQueue: queue},
		})
		must(t, err)
		answer, err := temporal.WorkflowService().ListScheduleMatchingTimes(t.Context(), &workflowservice.ListScheduleMatchingTimesRequest{
			Namespace: "default", ScheduleId: id, StartTime: timestamppb.New(from), EndTime: timestamppb.New(from.AddDate(0, 0, 20)),
		})
		must(t, err)
		must(t, schedule.Delete(t.Context()))
		var got []string
		for _, at := range answer.StartTime[:min(len(answer.StartTime), 3)] {
			got = append(got, at.AsTime().In(zone).Format("01-02 15:04"))
		}
		if !slices.Equal(got, strings.Split(c.want, ", ")) {
			t.Errorf("%s in %s: %q, want %s", c.line, c.zone, got, c.want)
		}
	}
}

func TestADateThatNeverComesIsRefused(t *testing.T) {
	for line, never := range map[string]bool{"0 2 30 2 *": true, "0 2 31 4,6 *": true, "0 2 29 2 *": false, "0 2 30 2 mon": false} {
		if _, err := specOf(line, time.UTC, time.Now()); (err != nil) != never {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestWeekdaysAreReadAsInACrontab(t *testing.T) {
	for field, want := range map[string]string{
		"7-7": "0", "sun-sun": "0", "0-0": "0", "7": "0", "1-7/2": "0135", "0-7/3": "036", "2-7/2": "246", "Fri-Sun": "056", "0-7": "0123456",
		"6-7,2": "026", "*/2": "0246", "1 # Mondays": "1", "1#2": "", "mon#1": "", "5-2": "", "8": "", "fun": "", "1-7/0": "",
	} {
		spec, err := specOf("0 2 * * "+field, time.UTC, time.Now())
		got := ""
		for _, calendar := range spec.Calendars {
			for _, days := range calendar.DayOfWeek {
				got += "0123456"[days.Start : days.End+1]
			}
		}
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%s: days %q, want %q; %v", field, got, want, err)
		}
	}
}
