"""What pacing saves, against the best fixed firing rate and the optimum in hindsight."""
