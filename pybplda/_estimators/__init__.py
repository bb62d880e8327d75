"""The scikit-learn estimators. Each stores its parameters and one model, and delegates to it."""
