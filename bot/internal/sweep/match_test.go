package sweep

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/flink-bp/flink-bp/diagnose"
)

func TestFamily(t *testing.T) {
	for _, name := range []string{
		"orders", "orders-v12", "orders_V2", "orders 1.4.2", "orders-1.4.2-SNAPSHOT", "orders_2026-12-25", "orders-20261225-1200", "orders (2026-12-25T09:30:00Z)",
		"orders-1798218811", "orders@9f3ab21", "orders-v3-20261225", "v2-orders", "orders-3f2b8c1e-9d4a-4c7b-8e21-5a6f0c9d7b13",
	} {
		assert.Equal(t, "orders", Family(name), name)
	}
	for _, name := range []string{"shard-1", "ipv4", "s3", "top-100", "facade", "region-1000000", "v2", "订单"} {
		assert.Equal(t, name, Family(name))
	}
	assert.Equal(t, "订单", Family("订单v2"))
}

func TestIdentity(t *testing.T) {
	// Each sweep lists running jobs as id=name. The outcome is id=key, or the status of one that has gone.
	for name, c := range map[string]struct {
		sweeps []string
		want   string
	}{
		"a new id":                      {[]string{"1=a", "2=a"}, "2=/a"},
		"a new version":                 {[]string{"1=a-v1", "2=a-v2"}, "2=/a-v1"},
		"back after vanishing":          {[]string{"1=a", "", "", "2=a"}, "2=/a"},
		"another shard":                 {[]string{"1=a-1", "2=a-2", "2=a-2"}, "1=vanished 2=/a-2"},
		"twins":                         {[]string{"1=a 2=a"}, "1=/a 2=/a#2"},
		"one twin is redeployed":        {[]string{"1=a 2=a", "1=a 3=a"}, "1=/a 3=/a#2"},
		"one twin vanishes":             {[]string{"1=a 2=a", "2=a", "2=a"}, "1=vanished 2=/a#2"},
		"both twins are redeployed":     {[]string{"1=a 2=a", "3=a 4=a"}, "1=finished 2=finished 3=/a#3 4=/a#4"},
		"two versions run side by side": {[]string{"1=a-v1 2=a-v2", "3=a-v2 4=a-v1"}, "4=/a-v1 3=/a-v2"},
		"blue-green":                    {[]string{"1=a-v1", "1=a-v1 2=a-v2", "2=a-v2"}, "2=/a-v1"},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := Cluster{At: epoch}
			for _, listing := range c.sweeps {
				var listed []diagnose.Job
				for job := range strings.FieldsSeq(listing) {
					id, name, _ := strings.Cut(job, "=")
					listed = append(listed, diagnose.Job{ID: id, Name: name, State: "RUNNING"})
				}
				cluster.At = cluster.At.Add(sweepEvery)
				live, _ := cluster.matchJobs(listed, "history.gone.unlisted", time.Minute)
				assert.Len(t, live, len(listed))
			}
			var got []string
			for _, job := range cluster.Jobs {
				if job.Gone() {
					job.Key = string(job.Status)
				}
				got = append(got, job.Job.ID+"="+job.Key)
			}
			assert.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}
