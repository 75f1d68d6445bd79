package diagnose

// Deployment is how a cluster is run, as far as the commands in a report depend on it.
type Deployment struct {
	// URL is the REST address, without credentials.
	URL string `json:"url,omitempty"`
	// Platform is set where Flink starts its own TaskManagers.
	Platform Platform `json:"platform,omitempty"`
	// Name is the cluster's id on Kubernetes, or its application's on YARN.
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	// Operator is set under Flink's Kubernetes operator, and Session if that runs a session cluster.
	Operator bool `json:"operator,omitempty"`
	Session  bool `json:"session,omitempty"`
	// Reactive is set if the job takes every slot that the cluster has.
	Reactive bool `json:"reactive,omitempty"`
	// SavepointDir is set if the cluster has a default directory for savepoints.
	SavepointDir bool `json:"savepoint_dir,omitempty"`
}

// Platform is a system that Flink can ask for TaskManagers.
type Platform string

// The platforms.
const (
	Kubernetes Platform = "kubernetes"
	YARN       Platform = "yarn"
)

// TaskManagerSize is what a TaskManager has to give.
type TaskManagerSize struct {
	// Host is the same for TaskManagers that share a machine's processors.
	Host string `json:"host,omitempty"`
	// Processors are those that the JVM may use.
	Processors float64 `json:"processors,omitempty"`
	Slots      int     `json:"slots,omitempty"`
	FreeSlots  int     `json:"free_slots,omitempty"`
	// TaskHeap and Managed are the bytes that all its slots share.
	TaskHeap float64 `json:"task_heap,omitempty"`
	Managed  float64 `json:"managed,omitempty"`
}
