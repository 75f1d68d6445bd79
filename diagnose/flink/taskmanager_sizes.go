package flink

import (
	"cmp"
	"context"
	"math"
	"net/url"

	"github.com/flink-bp/flink-bp/diagnose"
)

// TaskManagerSizes lists the cluster's TaskManagers, each with only its ID and Size.
func (c *Client) TaskManagerSizes(ctx context.Context, platform diagnose.Platform) ([]diagnose.TaskManager, error) {
	var list struct {
		TaskManagers []struct {
			ID, Path               string
			SlotsNumber, FreeSlots int
			Hardware               struct{ CPUCores float64 }
			TotalResource          struct{ CPUCores float64 }
			MemoryConfiguration    struct{ TaskHeap, ManagedMemory float64 }
		}
	}
	if err := c.get(ctx, "/taskmanagers", &list); err != nil {
		return nil, err
	}
	var sized []diagnose.TaskManager
	for _, tm := range list.TaskManagers {
		size := diagnose.TaskManagerSize{
			Host: tm.ID, Processors: tm.Hardware.CPUCores, Slots: tm.SlotsNumber, FreeSlots: tm.FreeSlots,
			TaskHeap: tm.MemoryConfiguration.TaskHeap, Managed: tm.MemoryConfiguration.ManagedMemory,
		}
		// The JVM rounds a container's limit up, so half a processor reads as one.
		if asked := tm.TotalResource.CPUCores; math.Ceil(asked) == size.Processors {
			size.Processors = asked
		}
		// Pods have limits of their own, even where they share the host's address.
		if address, err := url.Parse(tm.Path); err == nil && platform != diagnose.Kubernetes {
			size.Host = cmp.Or(address.Hostname(), tm.ID)
		}
		sized = append(sized, diagnose.TaskManager{ID: tm.ID, Size: size})
	}
	return sized, nil
}

// addSizes leaves them out if they cannot be read: a capacity plan then says that it lacks them.
func (c *Client) addSizes(ctx context.Context, cluster *diagnose.Cluster) {
	sized, _ := c.TaskManagerSizes(ctx, cluster.Deployment.Platform)
	for _, one := range sized {
		if tm := cluster.TaskManager(one.ID); tm != nil {
			tm.Size = one.Size
		}
	}
}

// stateGrows reports whether there is enough state, and more than before, to set against a heap.
func stateGrows(c *diagnose.Checkpoints) bool {
	const least = 1 << 20
	latest := c.LatestCompleted()
	return latest != nil && latest.StateSize() >= least && latest.StateSize() > c.Recent[0].StateSize()
}

// readHeaps leaves the Heap unknown if it cannot be read, and the next sample tries again.
func (c *Client) readHeaps(ctx context.Context) (cluster diagnose.Cluster) {
	sized, _ := c.TaskManagerSizes(ctx, "")
	for _, tm := range sized {
		cluster.Size = diagnose.Measured(float64(len(sized)))
		cluster.Heap = diagnose.Measured(max(cluster.Heap.Value, tm.Size.TaskHeap))
	}
	return cluster
}
