(** Everything that is proved. For each statement [name] of Statements.v, this has [name_holds]. *)

From Exactnet.Cited Require Export
  Alternation Chain CommonDenominator Convexity Descartes FewPieces GradientBound LapAveraging Laps
  Logistic NewmanProduct SampledSteps Sawtooth SignChanges.
From Exactnet.FloorRelu Require Export Approximation Bits Extraction Staircase Steps.
From Exactnet.Rational Require Export
  Division Levels Monomials Newman Order Products Separation Series Shallow Substitution Switch.
