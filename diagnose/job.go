package diagnose

// job is a Snapshot with what the rules need worked out once.
type job struct {
	*Snapshot
	settings Settings
}
