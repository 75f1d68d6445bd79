package flink

import "context"

// TaskManagers lists the ids of the cluster's TaskManagers.
func (c *Client) TaskManagers(ctx context.Context) (ids []string, err error) {
	var list struct {
		TaskManagers []struct {
			ID string `json:"id"`
		} `json:"taskmanagers"`
	}
	err = c.get(ctx, "/taskmanagers", &list)
	for _, tm := range list.TaskManagers {
		ids = append(ids, tm.ID)
	}
	return ids, err
}

// JobsOn returns a job id for each slot that is in use on a TaskManager.
func (c *Client) JobsOn(ctx context.Context, taskManager string) (ids []string, err error) {
	var details struct {
		Slots []struct {
			JobID string `json:"jobId"`
		} `json:"allocatedSlots"`
	}
	err = c.get(ctx, taskManagerPath(taskManager), &details)
	for _, slot := range details.Slots {
		ids = append(ids, slot.JobID)
	}
	return ids, err
}
