package flinktest

import (
	"slices"
	"strconv"
)

const (
	// Checkpoints begin at multiples of checkpointInterval, in milliseconds of the job's age.
	checkpointInterval = 180_000
	checkpointsKept    = 10
	subtaskState       = 4 << 20
	// A subtask takes snapshotTime to store its state. Under backpressure, a barrier takes queueTime to pass a vertex.
	snapshotTime, queueTime = 300, 40
)

func (q *query) checkpointConfig() {
	q.printf(`{"mode":"exactly_once","interval":%d,"timeout":600000,"min_pause":0,"max_concurrent":1,`+
		`"externalization":{"enabled":true,"delete_on_cancellation":false},"state_backend":"HashMapStateBackend",`+
		`"checkpoint_storage":"FileSystemCheckpointStorage","unaligned_checkpoints":false,`+
		`"checkpoints_after_tasks_finish":true}`, checkpointInterval)
}

// barrierDelays has the milliseconds until a checkpoint's barrier reached each vertex.
func (j *job) barrierDelays(id int) []int {
	began := float64(id * checkpointInterval / 1000)
	p := j.phases[slices.IndexFunc(j.phases, func(p phase) bool { return began < p.to })]
	delays := make([]int, len(j.vertices))
	for i, v := range j.vertices {
		for _, input := range v.inputs {
			delays[i] = max(delays[i], delays[input.index]+1+int(queueTime*p.loads[input.index].backpressured))
		}
	}
	return delays
}

// latestCheckpoint is the id of the last that has completed.
func (q *query) latestCheckpoint() int {
	age := int(1000 * q.job.ageAt(q.now))
	id := age / checkpointInterval
	if id > 0 && age%checkpointInterval < slices.Max(q.job.barrierDelays(id))+snapshotTime {
		id--
	}
	return id
}

// checkpointStats writes the fields that a checkpoint and each vertex's part in it have.
func (q *query) checkpointStats(id, delay, subtasks int) {
	q.printf(`"id":%d,"status":"COMPLETED","is_savepoint":false,"trigger_timestamp":%d,"end_to_end_duration":%d,`+
		`"state_size":%d,"checkpointed_size":%[4]d,"persisted_data":0,"num_subtasks":%d,"num_acknowledged_subtasks":%[5]d`,
		id, q.job.started.UnixMilli()+int64(id)*checkpointInterval, delay+snapshotTime, subtasks*subtaskState, subtasks)
}

func (q *query) checkpoints() {
	j, latest := q.job, q.latestCheckpoint()
	q.printf(`{"counts":{"total":%d,"completed":%[1]d,"failed":0},"latest":{},"history":`, latest)
	q.list(min(latest, checkpointsKept), func(i int) {
		q.printf(`{`)
		q.checkpointStats(latest-i, slices.Max(j.barrierDelays(latest-i)), j.Vertices*j.Parallelism)
		q.printf(`}`)
	})
	q.printf(`}`)
}

func (q *query) keptCheckpoint() (id int, ok bool) {
	id, _ = strconv.Atoi(q.PathValue("checkpoint"))
	latest := q.latestCheckpoint()
	return id, id > max(latest-checkpointsKept, 0) && id <= latest
}

func (q *query) checkpointDetails() {
	id, ok := q.keptCheckpoint()
	if !ok {
		return
	}
	j, delays := q.job, q.job.barrierDelays(id)
	q.printf(`{`)
	q.checkpointStats(id, slices.Max(delays), j.Vertices*j.Parallelism)
	separator := `,"tasks":{`
	for i, v := range j.vertices {
		q.printf(`%s%q:{`, separator, v.id)
		q.checkpointStats(id, delays[i], j.Parallelism)
		separator = `},`
	}
	q.printf(`}}}`)
}

func (q *query) checkpointPhases() {
	id, ok := q.keptCheckpoint()
	if !ok {
		return
	}
	delay := q.job.barrierDelays(id)[q.vertex.index]
	q.printf(`{"subtasks":`)
	q.list(q.job.Parallelism, func(i int) {
		q.printf(`{"index":%d,"status":"completed","aborted":false,"end_to_end_duration":%d,"state_size":%d,"start_delay":%d,`+
			`"checkpoint":{"sync":10,"async":%d},"alignment":{"persisted":0,"duration":0},"unaligned_checkpoint":false}`,
			i, delay+snapshotTime, subtaskState, delay, snapshotTime-10)
	})
	q.printf(`}`)
}
