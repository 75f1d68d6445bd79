// Package list has the slice helpers that package slices lacks.
package list

import (
	"slices"

	"github.com/montanaflynn/stats"
)

// Filter returns a new slice of the items to keep.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first item that fits, or the zero value.
func First[T any](items []T, fits func(T) bool) (first T) {
	if found := Find(items, fits); found != nil {
		return *found
	}
	return first
}

// Find returns the address of the first item that fits, or nil.
func Find[T any](items []T, fits func(T) bool) *T {
	if i := slices.IndexFunc(items, fits); i >= 0 {
		return &items[i]
	}
	return nil
}

// Last returns up to the last n items.
func Last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

// Median returns the median of a measure, or 0 for no items.
func Median[T any](items []T, measure func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = measure(item)
	}
	median, err := stats.Median(values)
	if err != nil {
		return 0
	}
	return median
}
