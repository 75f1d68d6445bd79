package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/bot/internal/discovery"
)

// source is a place that knows of clusters, and what it last said.
type source struct {
	discovery.Source
	// found outlives a failure: an API server that is down has stopped no job.
	found []discovery.Cluster
	err   error
}

// newSources carries over what the same sources found before a reload.
func newSources(c config.Discovery, old []*source) ([]*source, error) {
	places, err := discovery.Sources(c)
	if err != nil {
		return nil, err
	}
	sources := make([]*source, len(places))
	for i, place := range places {
		sources[i] = &source{Source: place}
		if j := slices.IndexFunc(old, func(s *source) bool { return s.Name == place.Name }); j >= 0 {
			sources[i].found = old[j].found
		}
	}
	return sources, nil
}

// Run keeps the discovered clusters current until ctx ends. It first looks after
// one interval, so call Discover before.
func (f *Fleet) Run(ctx context.Context) {
	for {
		f.mu.RLock()
		interval := f.config.Discovery.Interval
		f.mu.RUnlock()
		select {
		case <-ctx.Done():
			return
		case <-f.reloaded:
		case <-time.After(interval):
		}
		_ = f.Discover(ctx) // logged as it happens
	}
}

// Discover asks every source once. One that fails keeps its last known clusters.
func (f *Fleet) Discover(ctx context.Context) error {
	f.mu.RLock()
	sources := f.sources
	f.mu.RUnlock()
	errs := make([]error, len(sources))
	var wg sync.WaitGroup
	for i, s := range sources {
		wg.Go(func() {
			found, err := s.Find(ctx)
			errs[i] = ctx.Err()
			if errs[i] == nil {
				errs[i] = f.update(s, found, err)
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (f *Fleet) update(s *source, found []discovery.Cluster, err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := s.found
	if err == nil {
		s.found = found
		err = f.assemble(f.config, f.sources, f.clusters)
		if err != nil {
			s.found = before
		}
	}
	if err != nil {
		err = fmt.Errorf("discovery in %s: %w", s.Name, err)
	}
	switch {
	case err != nil && (s.err == nil || s.err.Error() != err.Error()):
		f.options.Log.Warn("discovery failed; keeping the clusters found before", "source", s.Name, "error", err)
	case err == nil && (s.err != nil || !slices.EqualFunc(before, found, sameAddress)):
		f.options.Log.Info("discovered clusters", "source", s.Name, "clusters", len(found))
		f.warnOfNamesakes(s)
	}
	s.err = err
	return err
}

func sameAddress(a, b discovery.Cluster) bool {
	return a.Name == b.Name && slices.Equal(a.URLs, b.URLs)
}

func (f *Fleet) warnOfNamesakes(s *source) {
	for _, found := range s.found {
		if kept := f.clusters[found.Name]; kept != nil && !slices.Equal(kept.config.Load().URLs, found.URLs) {
			f.options.Log.Warn("ignoring a discovered cluster because another has its name",
				"source", s.Name, "cluster", found.Name)
		}
	}
}

// Undiscovered lists the sources that are failing. While there are any, Clusters
// may be out of date or incomplete.
func (f *Fleet) Undiscovered() []Failure {
	f.mu.RLock()
	defer f.mu.RUnlock()
	var failed []Failure
	for _, s := range f.sources {
		if s.err != nil {
			failed = append(failed, Failure{s.Name, s.err})
		}
	}
	return failed
}
