"""Claims jobs and runs them: training, pre-labelling, imports and exports."""
