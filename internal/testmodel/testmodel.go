// Package testmodel gives tests real models, and tiny generated ones.
package testmodel

import (
	"os"
	"testing"

	"cure/models"
)

// Chat returns the path of a real chat model, smollm2-135m.
func Chat(t testing.TB) string { return pulled(t, "smollm2-135m") }

// Embedding returns the path of a real embedding model, minilm.
func Embedding(t testing.TB) string { return pulled(t, "minilm") }

// pulled skips the test if the model is missing, unless CURE_TEST_MODELS is set.
func pulled(t testing.TB, name string) string {
	t.Helper()
	store, err := models.FromEnvironment()
	if err != nil {
		t.Fatal(err)
	}
	m, err := store.Find(t.Context(), name)
	if err != nil && os.Getenv("CURE_TEST_MODELS") == "" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m.Path
}
