package run

// SeesImages reports whether the run's model has vision.
func (r *Run) SeesImages() bool { return r.model.ImageLimits().Count > 0 }
