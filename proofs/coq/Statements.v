(** Every definition and every final statement. To judge what is proved, read this file alone.

    A statement is a line [Definition name : Prop := ...]. The other files prove it, as the theorem
    [name_holds]. Integrals and derivatives are Coquelicot's, and the roundings are Flocq's. *)

From Coq Require Export Reals List.
From Coquelicot Require Export Coquelicot.
From Flocq Require Raux.
Export ListNotations.
Open Scope R_scope.

(** * 1. Numbers, points and polynomials *)

Definition relu (z : R) : R := Rmax 0 z.
Definition floor (z : R) : R := IZR (Raux.Zfloor z).
Definition round_up (z : R) : nat := Z.to_nat (Raux.Zceil z).

(** The sum and the product of f 0, ..., f (n - 1). *)
Fixpoint sum (n : nat) (f : nat -> R) : R := match n with O => 0 | S n => sum n f + f n end.
Fixpoint product (n : nat) (f : nat -> R) : R :=
  match n with O => 1 | S n => product n f * f n end.

Definition sum_over {A} (l : list A) (f : A -> R) : R := fold_right (fun a s => f a + s) 0 l.

(** A point of R^d is given by its coordinates 0, ..., d - 1. *)
Definition point := nat -> R.
Definition in_box (d : nat) (low high x : point) := forall i, (i < d)%nat -> low i <= x i <= high i.
Definition in_cube (d : nat) (low high : R) := in_box d (fun _ => low) (fun _ => high).
Definition distance (d : nat) (x y : point) : R := sqrt (sum d (fun i => (x i - y i) ^ 2)).

(** A polynomial in one variable, as its coefficients from the lowest up. *)
Fixpoint horner (p : list R) (z : R) : R := match p with [] => 0 | c :: p => c + z * horner p z end.

(** A polynomial in one variable, as its terms (coefficient, exponent). *)
Definition sparse (p : list (R * nat)) (x : R) : R := sum_over p (fun t => fst t * x ^ snd t).

(** A polynomial in several variables. A monomial lists its factors (variable, exponent). *)
Definition monomial := list (nat * positive).
Definition polynomial := list (R * monomial).
Definition monomial_at (m : monomial) (x : point) : R :=
  fold_right (fun f rest => x (fst f) ^ Pos.to_nat (snd f) * rest) 1 m.
Definition polynomial_at (p : polynomial) (x : point) : R :=
  sum_over p (fun t => fst t * monomial_at (snd t) x).
Definition degree (m : monomial) : nat := list_sum (map (fun f => Pos.to_nat (snd f)) m).

(** p has d variables and total degree at most r. *)
Definition of_degree (d r : nat) (p : polynomial) :=
  forall t, In t p -> (degree (snd t) <= r)%nat /\ forall f, In f (snd t) -> (fst f < d)%nat.

(** * 2. Networks *)

Inductive activation := Identity | Relu | Floor | Ceil | Trunc | Rational (p q : list R).

Definition activate (a : activation) (z : R) : R :=
  match a with
  | Identity => z
  | Relu => relu z
  | Floor => floor z
  | Ceil => IZR (Raux.Zceil z)
  | Trunc => IZR (Raux.Ztrunc z)
  | Rational p q => horner p z / horner q z
  end.

Definition activation_degree (a : activation) : nat :=
  match a with Rational p q => Nat.max (length p) (length q) - 1 | _ => 0 end.

(** ** Layered networks: each layer reads only the one before it, and the outputs are affine *)

Definition row := (R * list R)%type. (* a bias, and one weight for each value read *)
Record layered := { hidden : list (list (activation * row)); readout : list row }.

Definition affine (r : row) (v : list R) : R :=
  fst r + sum_over (combine (snd r) v) (fun wv => fst wv * snd wv).
Definition run_layer (v : list R) (l : list (activation * row)) : list R :=
  map (fun n => activate (fst n) (affine (snd n) v)) l.
Definition run (net : layered) (v : list R) : list R :=
  map (fun r => affine r (fold_left run_layer (hidden net) v)) (readout net).

(** Each row has one weight for each of the values before it, of which the first layer has d. *)
Fixpoint shaped (d : nat) (layers : list (list (activation * row))) (last : list row) : Prop :=
  match layers with
  | [] => forall r, In r last -> length (snd r) = d
  | l :: rest => (forall n, In n l -> length (snd (snd n)) = d) /\ shaped (length l) rest last
  end.

(** net has d inputs, these activations, at most this width, and exactly this depth. *)
Definition is_layered (allowed : list activation) (d width depth : nat) (net : layered) :=
  shaped d (hidden net) (readout net) /\ length (hidden net) = depth /\
  forall l, In l (hidden net) -> (length l <= width)%nat /\ forall n, In n l -> In (fst n) allowed.

(** The number of weights and biases, zero or not. *)
Definition parameters (net : layered) : nat :=
  list_sum (map (fun r : row => S (length (snd r))) (map snd (concat (hidden net)) ++ readout net)).

(** ** Graphs: the inputs are numbered first, and a node may read any earlier number *)

Record node := { kind : activation; bias : R; edges : list (nat * R) }.
Record graph := { inputs : nat; nodes : list node; outputs : list nat }.

Definition count (g : graph) : nat := inputs g + length (nodes g).
Definition numbers (g : graph) : list nat := seq (inputs g) (length (nodes g)).
Definition node_at (g : graph) (j : nat) : node :=
  nth (j - inputs g) (nodes g) {| kind := Identity; bias := 0; edges := [] |}.
Definition parents (n : node) : list nat := map fst (edges n).
Definition is_active (n : node) : bool := match kind n with Identity => false | _ => true end.
Definition argument (n : node) (v : nat -> R) : R :=
  bias n + sum_over (edges n) (fun e => snd e * v (fst e)).

(** g has no cycle, and each node is an identity or has an allowed activation. *)
Definition is_graph (allowed : activation -> Prop) (g : graph) :=
  (forall o, In o (outputs g) -> (o < count g)%nat) /\
  forall j, In j (numbers g) ->
    (forall i, In i (parents (node_at g j)) -> (i < j)%nat) /\
    (kind (node_at g j) = Identity \/ allowed (kind (node_at g j))).

(** Recursion along the edges. No path to node j has more than j + 1 nodes, so that fuel will do. *)
Fixpoint along {A} (g : graph) (start : nat -> A) (step : node -> (nat -> A) -> A) fuel j : A :=
  match fuel with
  | O => start j
  | S fuel => if j <? inputs g then start j else step (node_at g j) (along g start step fuel)
  end.

Definition value (g : graph) (x : point) (j : nat) : R :=
  along g x (fun n v => activate (kind n) (argument n v)) (S j) j.
Definition output (g : graph) (x : point) : R := value g x (hd O (outputs g)).
Definition output1 (g : graph) (x : R) : R := output g (fun _ => x).

(** The level of a node is the most activations on a path that ends there. *)
Definition level (g : graph) (j : nat) : nat :=
  let step n below := (list_max (map below (parents n)) + Nat.b2n (is_active n))%nat in
  along g (fun _ => O) step (S j) j.
Definition actives (g : graph) : list nat := filter (fun j => is_active (node_at g j)) (numbers g).
Definition layer (g : graph) (i : nat) : list nat := filter (fun j => level g j =? i) (actives g).
Definition size (g : graph) : nat := length (actives g).
Definition depth (g : graph) : nat := list_max (map (level g) (numbers g)).
Definition width (g : graph) : nat :=
  list_max (map (fun i => length (layer g i)) (seq 1 (depth g))).

(** A ReLU graph with d inputs and one output, of at most this size and depth. *)
Definition relu_network (d most_size most_depth : nat) (g : graph) :=
  is_graph (eq Relu) g /\ inputs g = d /\ length (outputs g) = 1%nat /\
  (size g <= most_size)%nat /\ (depth g <= most_depth)%nat.

(** * 3. The cited theorems *)

(** ** sampled-steps *)

(** w is at least the modulus of continuity of f on [0,1]^d at the distance r. The modulus is the
    least such w, so a bound that holds for all of them holds for the modulus. *)
Definition modulus_le (d : nat) (f : point -> R) (r w : R) :=
  forall x y, in_cube d 0 1 x -> in_cube d 0 1 y -> distance d x y <= r -> Rabs (f x - f y) <= w.

Definition cell (M : nat) (x : R) : nat := Z.to_nat (Raux.Zfloor (INR M * x) - Raux.Zfloor x).
Definition corner (M : nat) (index : nat -> nat) : point := fun i => INR (index i) / INR M.

Definition sampled_steps : Prop :=
  forall d M (f phi : point -> R) radius slack near,
  1 <= INR M * radius ->
  (forall x, in_cube d 0 1 x -> phi x = phi (corner M (fun i => cell M (x i)))) ->
  (forall index, (forall i, (i < d)%nat -> (index i < M)%nat) ->
     Rabs (phi (corner M index) - f (corner M index)) <= slack) ->
  modulus_le d f (sqrt (INR d) * radius) near ->
  forall x, in_cube d 0 1 x -> Rabs (phi x - f x) <= near + slack.

(** The slack is chosen from two values of f, which bound the modulus at sqrt d from below. *)
Definition sampled_steps_slack : Prop :=
  forall d f far p q, modulus_le d f (sqrt (INR d)) far -> in_cube d 0 1 p -> in_cube d 0 1 q ->
  Rabs (f p - f q) <= far.

(** ** gradient-bound *)

Record gate := { gate_value : R -> R; gate_slope : R -> R; gate_domain : R -> Prop }.
Definition smooth (h : gate) :=
  forall z, gate_domain h z -> is_derive (gate_value h) z (gate_slope h z).

Inductive term :=
| Constant (c : R) | Input (i : nat) | Sum (u v : term) | Product (u v : term)
| ReluOf (u : term) | RootOf (m : positive) (u : term) | GateOf (h : gate) (u : term).

Definition step (z : R) : R := if Rlt_dec 0 z then 1 else 0.
Definition root (m : positive) (z : R) : R := step z * Rpower z (/ IZR (Zpos m)).

Fixpoint term_at (f : term) (x : point) : R :=
  match f with
  | Constant c => c
  | Input i => x i
  | Sum u v => term_at u x + term_at v x
  | Product u v => term_at u x * term_at v x
  | ReluOf u => relu (term_at u x)
  | RootOf m u => root m (term_at u x)
  | GateOf h u => gate_value h (term_at u x)
  end.

(** What the chain rule gives in variable i. The slope of ReLU or a root is 0 at 0 and below. *)
Fixpoint partial (i : nat) (f : term) (x : point) : R :=
  match f with
  | Constant _ => 0
  | Input j => if j =? i then 1 else 0
  | Sum u v => partial i u x + partial i v x
  | Product u v => partial i u x * term_at v x + term_at u x * partial i v x
  | ReluOf u => step (term_at u x) * partial i u x
  | RootOf m u => root m (term_at u x) / term_at u x / IZR (Zpos m) * partial i u x
  | GateOf h u => gate_slope h (term_at u x) * partial i u x
  end.

(** f has d variables, and at x each of its gates is a smooth one inside its domain. *)
Fixpoint defined (d : nat) (f : term) (x : point) : Prop :=
  match f with
  | Constant _ => True
  | Input i => (i < d)%nat
  | Sum u v | Product u v => defined d u x /\ defined d v x
  | ReluOf u | RootOf _ u => defined d u x
  | GateOf h u => defined d u x /\ smooth h /\ gate_domain h (term_at u x)
  end.

Definition gradient_bound : Prop :=
  forall d f low high mu, 0 <= mu ->
  (forall x, in_box d low high x ->
     defined d f x /\ sum d (fun i => partial i f x ^ 2) <= mu ^ 2) ->
  forall x y, in_box d low high x -> in_box d low high y ->
  Rabs (term_at f x - term_at f y) <= mu * distance d x y.

Definition moved (x : point) (i : nat) (t : R) : point := fun j => if j =? i then t else x j.

(** The slope move: the sign of one partial derivative makes f monotone in that variable. *)
Definition gradient_bound_monotone : Prop :=
  forall d f i x a b sign, (i < d)%nat -> a <= b ->
  (forall t, a <= t <= b -> defined d f (moved x i t) /\ 0 <= sign * partial i f (moved x i t)) ->
  sign * term_at f (moved x i a) <= sign * term_at f (moved x i b).

Definition erf (z : R) : R := 2 / sqrt PI * RInt (fun t => exp (- t ^ 2)) 0 z.
Fixpoint horner_slope (p : list R) (z : R) : R :=
  match p with [] => 0 | _ :: p => horner p z + z * horner_slope p z end.

Definition polynomial_gate p := Build_gate (horner p) (horner_slope p) (fun _ => True).
Definition inverse_gate := Build_gate Rinv (fun z => - (/ z) ^ 2) (fun z => z <> 0).
Definition exp_gate := Build_gate exp exp (fun _ => True).
Definition log_gate := Build_gate ln Rinv (fun z => 0 < z).
Definition power_gate q :=
  Build_gate (fun z => exp (q * ln z)) (fun z => q * exp (q * ln z) / z) (fun z => 0 < z).
Definition sin_gate := Build_gate sin cos (fun _ => True).
Definition cos_gate := Build_gate cos (fun z => - sin z) (fun _ => True).
Definition atan_gate := Build_gate atan (fun z => / (1 + z ^ 2)) (fun _ => True).
Definition erf_gate := Build_gate erf (fun z => 2 / sqrt PI * exp (- z ^ 2)) (fun _ => True).
Definition erfc_gate :=
  Build_gate (fun z => 1 - erf z) (fun z => 0 - gate_slope erf_gate z) (fun _ => True).
Definition sigmoid (z : R) : R := / (1 + exp (- z)).
Definition sigmoid_gate :=
  Build_gate sigmoid (fun z => sigmoid z * (1 - sigmoid z)) (fun _ => True).

Definition kernel_gates (p : list R) (q : R) : list gate :=
  [polynomial_gate p; inverse_gate; exp_gate; log_gate; sin_gate; cos_gate; atan_gate; erf_gate;
   erfc_gate; sigmoid_gate; power_gate q].
Definition gradient_bound_gates : Prop := forall p q h, In h (kernel_gates p q) -> smooth h.

Fixpoint has_crease (f : term) : bool :=
  match f with
  | Constant _ | Input _ => false
  | Sum u v | Product u v => has_crease u || has_crease v
  | ReluOf _ | RootOf _ _ => true
  | GateOf _ u => has_crease u
  end.

(** Without ReLU and roots the chain rule gives the true derivative. *)
Definition chain_rule : Prop :=
  forall f x, has_crease f = false -> defined 1 f (fun _ => x) ->
  is_derive (fun t => term_at f (fun _ => t)) x (partial 0 f (fun _ => x)).

(** ** pieces-and-convexity *)

(** [a,b] is made of n intervals, some perhaps of length 0, that each have the property P. *)
Fixpoint cut_into (n : nat) (P : R -> R -> Prop) (a b : R) : Prop :=
  match n with
  | O => a = b
  | S n => exists c, a <= c <= b /\ P a c /\ cut_into n P c b
  end.

Definition affine_between (g : R -> R) (a b : R) :=
  exists slope offset, forall x, a < x < b -> g x = slope * x + offset.

Definition most_pieces (l m : nat) : R := floor ((1 + INR m / INR l) ^ l).
Definition pieces_distance (c a b n : R) : R := c * (b - a) ^ 3 / (32 * n ^ 2).

Definition few_pieces : Prop :=
  forall l m g a b, (1 <= l)%nat -> relu_network 1 m l g -> a <= b ->
  exists n, INR n <= most_pieces l m /\ cut_into n (affine_between (output1 g)) a b.

Definition pieces_miss_convex : Prop :=
  forall (f f' f'' g : R -> R) a b c n, a < b -> 0 <= c ->
  (forall x, a <= x <= b -> is_derive f x (f' x) /\ is_derive f' x (f'' x) /\ c <= f'' x) ->
  cut_into n (affine_between g) a b ->
  exists I, is_RInt (fun x => Rabs (f x - g x)) a b I /\ pieces_distance c a b (INR n) <= I.

(** ** descartes-oscillation *)

Definition tent (x : R) : R := 1 - Rabs (2 * x - 1).
Definition sawtooth (k : nat) (x : R) : R := Nat.iter k tent x.
Definition logistic (k : nat) (x : R) : R := Nat.iter k (fun y => 4 * y * (1 - y)) x.

(** The integral of |f - p/q| over [0,1], which may be infinite, is at least c. That is, some
    function with an integral of at least c lies below |f - p/q|, except at the roots of q. *)
Definition l1_at_least (f p q : R -> R) (c : R) :=
  exists (below : R -> R) I, is_RInt below 0 1 I /\ c <= I /\
  forall x, 0 <= x <= 1 -> q x <> 0 -> below x <= Rabs (f x - p x / q x).

(** That holds for every p/q with at most t terms in all, where q is not the zero polynomial. *)
Definition far_from_rationals (f : R -> R) (t : nat) (c : R) :=
  forall p q, (length p + length q <= t)%nat -> (exists x, sparse q x <> 0) ->
  l1_at_least f (sparse p) (sparse q) c.

Definition sawtooth_distance (k t : nat) : R := (1 - (INR t - 1) / 2 ^ k) / 4.
Definition logistic_distance (k t : nat) : R :=
  let K := 2 ^ k in (1 - 1 / (4 * K ^ 2 - 1)) / 8 - INR t * K / (4 * (K ^ 2 - 1)).

Definition sawtooth_laps : Prop :=
  forall k j y, (j < 2 ^ k)%nat -> 0 <= y <= 1 ->
  sawtooth k ((INR j + y) / 2 ^ k) = if Nat.even j then y else 1 - y.

Definition descartes_sawtooth : Prop :=
  forall k t, far_from_rationals (sawtooth k) t (sawtooth_distance k t).

Definition descartes_logistic : Prop :=
  forall k t, (1 <= k)%nat -> far_from_rationals (logistic k) t (logistic_distance k t).

(** A pole in [0,1] puts p/q infinitely far from any f with values in [0,1]. *)
Definition descartes_pole : Prop :=
  forall f p q z c, (forall x, 0 <= x <= 1 -> 0 <= f x <= 1) ->
  0 <= z <= 1 -> horner q z = 0 -> horner p z <> 0 -> l1_at_least f (horner p) (horner q) c.

(** k copies of a graph with one input, each reading the output of the one before. *)
Definition followed_by (g block : graph) : graph :=
  let place j := match j with O => hd O (outputs g) | _ => (length (nodes g) + j)%nat end in
  let copy n := Build_node (kind n) (bias n) (map (fun e => (place (fst e), snd e)) (edges n)) in
  Build_graph 1 (nodes g ++ map copy (nodes block)) [place (hd O (outputs block))].
Definition chain (k : nat) (block : graph) : graph :=
  Nat.iter k (fun g => followed_by g block) (Build_graph 1 [] [O]).

(** The activations of g can be placed in k layers of at most m, each after all that it reads. *)
Definition fits (k m : nat) (g : graph) :=
  exists place : nat -> nat,
  (forall j, (j < count g)%nat -> (place j <= k)%nat) /\
  (forall j, In j (actives g) -> (1 <= place j)%nat) /\
  (forall j i, In j (numbers g) -> In i (parents (node_at g j)) ->
     (place i + Nat.b2n (is_active (node_at g j)) <= place j)%nat) /\
  (forall i, (length (filter (fun j => place j =? i) (actives g)) <= m)%nat).

Definition descartes_chain : Prop :=
  forall block k, relu_network 1 4 2 block -> (width block <= 2)%nat ->
  (forall x, 0 <= x <= 1 -> output1 block x = tent x) ->
  is_graph (eq Relu) (chain k block) /\ fits (2 * k) 2 (chain k block) /\
  forall x, 0 <= x <= 1 -> output1 (chain k block) x = sawtooth k x.

(** ** lap-averaging *)

Definition mean_distance (c : R) : R := Rabs (c - 1 / 2) + relu (1 / 2 - Rabs (c - 1 / 2)) ^ 2.
Definition averaging_slack (k : nat) (mu : R) : R := Rmin (mu / 2 ^ k) 1 / 2.

Definition lap_averaging : Prop :=
  forall k (g : R -> R) mu,
  (forall x y, 0 <= x <= 1 -> 0 <= y <= 1 -> Rabs (g x - g y) <= mu * Rabs (x - y)) ->
  exists I J, is_RInt (fun x => Rabs (sawtooth k x - g x)) 0 1 I /\
    is_RInt (fun x => mean_distance (g x)) 0 1 J /\ Rabs (I - J) <= averaging_slack k mu.

(** ** sign-alternation *)

(** d has opposite signs at n pairs of points of X, which follow one another from a to b. *)
Fixpoint sign_changes (X : R -> Prop) (d : R -> R) (n : nat) (a b : R) : Prop :=
  match n with
  | O => a <= b
  | S n => exists u v, u < v <= b /\ X u /\ X v /\ d u * d v < 0 /\ sign_changes X d n a u
  end.
Definition changes_at_most X d (V : nat) := forall n a b, sign_changes X d n a b -> (n <= V)%nat.

Definition no_zero_across (X : R -> Prop) (q : R -> R) :=
  forall u v x, X u -> X v -> u <= x <= v -> q x <> 0.
Definition one_sided (X : R -> Prop) := (forall x, X x -> 0 <= x) \/ (forall x, X x -> x <= 0).
Definition polynomial_on (m : nat) (g : R -> R) (X : R -> Prop) :=
  exists p, (length p <= S m)%nat /\ forall x, X x -> g x = horner p x.

(** On X, g has K pieces of degree m. It may jump, and a breakpoint belongs to either side. *)
Fixpoint has_pieces (K m : nat) (g : R -> R) (X : R -> Prop) : Prop :=
  match K with
  | O => forall x, ~ X x
  | S K => exists first : R -> Prop, (forall x y, x <= y -> first y -> first x) /\
      polynomial_on m g (fun x => X x /\ first x) /\ has_pieces K m g (fun x => X x /\ ~ first x)
  end.
Definition has_joined_pieces (K m : nat) (g : R -> R) :=
  forall a b, a <= b ->
  exists n, (n <= K)%nat /\ cut_into n (fun u v => polynomial_on m g (fun x => u <= x <= v)) a b.

Definition rational_changes (m n a b : nat) : nat := Nat.max (m + b) (n + a).
Definition piecewise_changes (K m : nat) : nat := K * (m + 1) - 1.
Definition joined_changes (K m : nat) : nat := K * m.

(** Row a. The pivot 0 has no coefficients. *)
Definition changes_of_rationals : Prop :=
  forall X p q P Q m n a b V,
  (length p <= S m)%nat -> (length q <= S n)%nat -> (length P <= S a)%nat ->
  (length Q <= S b)%nat ->
  no_zero_across X (horner q) -> (forall x, X x -> horner Q x <> 0) ->
  V = rational_changes m n a b \/ P = [] /\ V = (m + b)%nat ->
  changes_at_most X (fun x => horner Q x * (horner p x / horner q x - horner P x / horner Q x)) V.

(** Row b. *)
Definition changes_of_powers : Prop :=
  forall X (exponents : list nat) (c c' : nat -> R), one_sided X ->
  changes_at_most X
    (fun x => sum_over exponents (fun k => c k * x ^ k)
      - sum_over exponents (fun k => c' k * x ^ k))
    (length exponents - 1).

(** Row c. *)
Definition changes_of_consecutive_powers : Prop :=
  forall X k p P V, (length p <= S V)%nat -> (length P <= S V)%nat ->
  changes_at_most X (fun x => x ^ (k mod 2) * (x ^ k * horner p x - x ^ k * horner P x)) V.

(** Row d. *)
Definition changes_of_few_terms : Prop :=
  forall X p q level, one_sided X -> no_zero_across X (sparse q) ->
  changes_at_most X (fun x => sparse p x / sparse q x - level) (length p + length q - 1).

(** Rows e and f. *)
Definition changes_of_pieces : Prop :=
  forall X K m g P, (length P <= S m)%nat ->
  (has_pieces K m g X -> changes_at_most X (fun x => g x - horner P x) (piecewise_changes K m)) /\
  (has_joined_pieces K m g -> changes_at_most X (fun x => g x - horner P x) (joined_changes K m)).

(** A network has the pieces that rows e and f and part 3 ask for, by its size or by its width. *)
Definition pieces_of_networks : Prop :=
  forall s l g K, (1 <= l)%nat -> relu_network 1 s l g ->
  most_pieces l s <= INR K \/ (INR (width g) + 1) ^ l <= INR K ->
  continuity (output1 g) /\ has_joined_pieces K 1 (output1 g) /\
  forall a b, has_pieces K 1 (output1 g) (fun x => a < x <= b).

(** The sup of e on D, which may be infinite, is at least c. Likewise its integral: some function
    with an integral of at least c lies below e on D, and below 0 elsewhere. *)
Definition sup_at_least (D : R -> Prop) (e : R -> R) (c : R) :=
  forall delta, 0 < delta -> exists x, D x /\ c - delta < e x.
Definition area_at_least (D : R -> Prop) (e : R -> R) (a b c : R) :=
  a <= b /\ exists (below : R -> R) I, is_RInt below a b I /\ c <= I /\
  forall x, a < x < b -> below x <= 0 \/ D x /\ below x <= e x.
Definition integral_at_least D e c := exists a b, area_at_least D e a b c.

(** M intervals of D, in order, on which the pivot's error A + B h alternates. *)
Record alternation := {
  pivot : R -> R; first_sign : R; opening : nat -> R; extent : nat -> R; least_error : nat -> R }.
Definition closing (T : alternation) (j : nat) : R := opening T j + extent T j.
Definition error_of (A B g : R -> R) (x : R) : R := Rabs (A x + B x * g x).
Definition alternates (D : R -> Prop) (A B twist : R -> R) (M : nat) (T : alternation) :=
  (first_sign T = 1 \/ first_sign T = -1) /\
  (forall j, (j < M)%nat -> 0 <= extent T j) /\
  (forall j, (S j < M)%nat -> closing T j <= opening T (S j)) /\
  forall j x, (j < M)%nat -> opening T j <= x <= closing T j ->
    D x /\ 0 <= first_sign T * (-1) ^ j * twist x * B x * (A x + B x * pivot T x) /\
    least_error T j <= error_of A B (pivot T) x.

(** Part 2. The greatest u is the ceiling of (M - 1 - V)/2. *)
Definition one_alternation : Prop :=
  forall D A B twist g M V T c,
  alternates D A B twist M T -> (V + 2 <= M)%nat ->
  changes_at_most D (fun x => twist x * (g x - pivot T x)) V ->
  (forall x, D x -> twist x = 0 -> g x = pivot T x) ->
  ((forall j, (j < M)%nat -> c <= least_error T j) -> exists x, D x /\ c <= error_of A B g x) /\
  (forall u, (2 * u + V <= M)%nat -> 0 <= c ->
     (forall j, (j < M)%nat -> c <= least_error T j * extent T j) ->
     integral_at_least D (error_of A B g) (c * INR u)).

(** Part 3. *)
Definition alternation_in_each_piece : Prop :=
  forall (X D : R -> Prop) A B g K m N M (T : nat -> alternation) c,
  let last i := closing (T i) (M - 1) in
  let span i x := opening (T i) 0 <= x <= last i in
  has_pieces K m g X -> (1 <= K <= N)%nat -> (m + 2 <= M)%nat ->
  (forall i, (i < N)%nat -> alternates D A B (fun _ => 1) M (T i) /\
     polynomial_on m (pivot (T i)) (fun _ => True) /\ forall x, span i x -> X x) ->
  (forall i, (S i < N)%nat -> last i <= opening (T (S i)) 0) ->
  (forall u, (2 * u + m <= M)%nat -> 0 <= c ->
     (forall i j, (i < N)%nat -> (j < M)%nat -> c <= least_error (T i) j * extent (T i) j) ->
     integral_at_least D (error_of A B g) (c * INR u * INR (N - K + 1))) /\
  ((forall i j, (i < N)%nat -> (j < M)%nat -> c <= least_error (T i) j) ->
   continuity g \/ (forall i, (S i < N)%nat -> last i < opening (T (S i)) 0) \/
   (forall i x, (i < N)%nat -> span i x -> D x /\ continuity_pt A x /\ continuity_pt B x) ->
   sup_at_least D (error_of A B g) c).

(** ** newman-product *)

Section Newman.
  Variable r : nat.
  Let n := (r - 1)%nat.
  Definition decay : R := exp (- sqrt (INR r)).
  Definition newman_node (i : nat) : R := exp (- INR i / sqrt (INR r)).
  Let a := newman_node.
  Definition newman_N (x : R) : R := product n (fun i => x + a (S i)).
  Definition newman_A (x : R) : R :=
    x * (newman_N x - newman_N (- x)) / (newman_N x + newman_N (- x)).
  Definition newman_within (bound : R) :=
    forall x, -1 <= x <= 1 -> Rabs (Rabs x - newman_A x) <= bound.

  Definition newman_P (x : R) : R := product n (fun i => (a (S i) - x) / (a (S i) + x)).
  Definition newman_e (x : R) : R := 2 * x * newman_P x / (1 + newman_P x).
  Definition newman_T (m : nat) : R := product m (fun i => (1 - a (S i)) / (1 + a (S i))).
  Definition newman_at_one : R := 2 * newman_T n / (1 + (-1) ^ n * newman_T n).
  Definition newman_between (j : nat) : R :=
    let U := newman_T j * newman_T (n - j) in 2 * a j * U / (1 + (-1) ^ (n - j) * U).
  Definition newman_rise (x : R) : R :=
    a n * Rabs (1 / x - sum n (fun i => 1 / (a (S i) - x) + 1 / (a (S i) + x)) / (1 + newman_P x)).
  Definition newman_C : R := exp (1 + (2 * sqrt (INR r) + 1) * decay).
  Definition tail_constant : R := Rmax 1 (2 * newman_C * decay / (1 - newman_C * decay ^ 2)).
End Newman.

Definition newman_error : Prop :=
  forall r, (1 <= r)%nat -> Rabs (newman_e r 1) = newman_at_one r /\
  forall x, 0 < newman_N r x + newman_N r (- x) /\ Rabs x - newman_A r x = newman_e r (Rabs x).

Definition newman_enclosure : Prop :=
  forall r peak bound, (2 <= r)%nat ->
  0 < peak < newman_node r (r - 1) -> newman_rise r peak < 1 ->
  newman_at_one r <= bound ->
  (forall j, (1 <= j < r - 1)%nat -> newman_between r j <= bound) ->
  newman_e r peak / (1 - newman_rise r peak) <= bound ->
  newman_within r bound.

Definition newman_tail : Prop :=
  forall start r, (2 <= start <= r)%nat -> newman_C start * decay start ^ 2 < 1 ->
  newman_within r (tail_constant start * decay r).

(** ** common-denominator *)

(** Some value from before layer i is an output, or is read after layer i's activations. *)
Definition skipped (g : graph) (i : nat) : bool :=
  let earlier j := level g j <? i in
  let later j := i <? level g j + Nat.b2n (negb (is_active (node_at g j))) in
  existsb earlier (outputs g)
  || existsb (fun j => later j && existsb earlier (parents (node_at g j)))%bool (numbers g).

Definition layer_factor (g : graph) (i : nat) : nat :=
  list_sum (map (fun j => activation_degree (kind (node_at g j))) (layer g i))
  + Nat.b2n (skipped g i).
Fixpoint degree_up_to (g : graph) (i : nat) : nat :=
  match i with O => 1 | S i => layer_factor g (S i) * degree_up_to g i end.
Definition degree_bound (g : graph) : nat := degree_up_to g (depth g).

Definition common_denominator : Prop :=
  forall g (X : point -> Prop), is_graph (fun a => exists p q, a = Rational p q) g ->
  (forall j p q x, In j (numbers g) -> kind (node_at g j) = Rational p q -> X x ->
     0 < horner q (argument (node_at g j) (value g x))) ->
  exists q, of_degree (inputs g) (degree_bound g) q /\ (forall x, X x -> 0 < polynomial_at q x) /\
  forall o, In o (outputs g) -> exists p, of_degree (inputs g) (degree_bound g) p /\
    forall x, X x -> value g x o = polynomial_at p x / polynomial_at q x.

(** * 4. Shen, Yang and Zhang: Floor-ReLU networks

    Lemmas 3.1 and 3.2 are also the cited theorem extraction-induction. *)

(** The binary fraction 0.t of the bits t 0, ..., t (n - 1), and the bits from the k-th on. *)
Definition bit (b : bool) : R := if b then 1 else 0.
Definition fraction (t : nat -> bool) (n : nat) : R := sum n (fun i => bit (t i) / 2 ^ S i).
Definition from (k : nat) (t : nat -> bool) : nat -> bool := fun i => t (k + i)%nat.

Definition floor_relu := is_layered [Relu; Floor].

Definition floor_relu_lemma_3_1 : Prop :=
  forall N J, (1 <= N)%nat -> exists net, floor_relu 2 (2 * N) 4 net /\
  forall t n, (n < N)%nat ->
    run net [fraction t (N * J); INR n + 1] = [fraction (from (n * J) t) J].

(** Equation (3) needs the divisor 2^J. With the printed 2^(nJ), counting n from 0, it fails at
    every size. *)
Definition floor_relu_equation_3 : Prop :=
  forall N J, (1 <= N)%nat -> (1 <= J)%nat ->
  let formula divisor t n :=
    floor (2 ^ (S n * J) * fraction t (N * J)) / divisor
    - floor (2 ^ (n * J) * fraction t (N * J)) in
  (forall t n, (n < N)%nat -> formula (2 ^ J) t n = fraction (from (n * J) t) J) /\
  exists t n, (n < N)%nat /\ formula (2 ^ (n * J)) t n <> fraction (from (n * J) t) J.

(** Here and in the next two, the paper allows the width 2N + 2. *)
Definition floor_relu_lemma_3_2 : Prop :=
  forall N L, (1 <= N)%nat -> (1 <= L)%nat ->
  exists net, floor_relu 2 (2 * N + 1) (7 * L - 3) net /\
  forall t m, (m < N ^ L)%nat -> run net [fraction t (N ^ L); INR m + 1] = [bit (t m)].

Definition floor_relu_proposition_2_2 : Prop :=
  forall N L t, (1 <= N)%nat -> (1 <= L)%nat ->
  exists net, floor_relu 1 (2 * N + 1) (7 * L - 2) net /\
  forall m, (m < N ^ L)%nat -> run net [INR m + 1] = [bit (t m)].

(** Varying the first bias alone shatters N^L points. *)
Definition floor_relu_vc_dimension : Prop :=
  forall N L, (1 <= N)%nat -> (1 <= L)%nat -> exists weights others later last, forall t,
  let net := Build_layered (((Relu, (fraction t (N ^ L), weights)) :: others) :: later) last in
  floor_relu 1 (2 * N + 1) (7 * L - 2) net /\
  forall m, (m < N ^ L)%nat -> run net [INR m + 1] = [bit (t m)].

Definition run_at (net : layered) (d : nat) (x : point) : list R := run net (map x (seq 0 d)).

(** Output j of net is within w_f(sqrt d * radius) + 2 w_f(sqrt d) * tail of f on [0,1]^d.
    Nothing is asked of f. If it is continuous, both moduli are finite. *)
Definition approximates (net : layered) (j d : nat) (f : point -> R) (radius tail : R) :=
  forall near far,
  modulus_le d f (sqrt (INR d) * radius) near -> modulus_le d f (sqrt (INR d)) far ->
  forall x, in_cube d 0 1 x -> Rabs (nth j (run_at net d x) 0 - f x) <= near + 2 * far * tail.

(** net has d inputs, k outputs, and at most this width and depth. *)
Definition within_shape (rounding : activation) (d k width depth : nat) (net : layered) :=
  length (readout net) = k /\
  exists actual, (actual <= depth)%nat /\ is_layered [Relu; rounding] d width actual net.

Definition theorem_2_1_with (rounding : activation) :=
  forall d N L f, (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat -> exists net,
  within_shape rounding d 1 (Nat.max d (2 * N ^ 2 + 5 * N)) (7 * d * L ^ 2 + 3) net /\
  approximates net 0 d f (/ INR N ^ L) (/ 2 ^ (N * L)).

Definition floor_relu_theorem_2_1 : Prop := theorem_2_1_with Floor.
Definition floor_relu_ceiling : Prop := theorem_2_1_with Ceil.
Definition floor_relu_truncation : Prop := theorem_2_1_with Trunc.

Definition rate (N L : nat) : R := Rpower (INR N) (- sqrt (INR L)).

Definition floor_relu_theorem_1_1 : Prop :=
  forall d N L f, (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat -> exists net,
  within_shape Floor d 1 (Nat.max d (5 * N + 13)) (64 * d * L + 3) net /\
  approximates net 0 d f (rate N L) (rate N L).

Definition floor_relu_corollary_1_2 : Prop :=
  forall d N L (f : point -> R) mu, (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat ->
  (forall x y, in_cube d 0 1 x -> in_cube d 0 1 y -> Rabs (f x - f y) <= mu * distance d x y) ->
  exists net, within_shape Floor d 1 (Nat.max d (5 * N + 13)) (64 * d * L + 3) net /\
  forall x, in_cube d 0 1 x ->
    Rabs (nth 0 (run_at net d x) 0 - f x) <= 3 * mu * sqrt (INR d) * rate N L.

(** The count includes the biases, which the paper's leaves out. *)
Definition most_parameters (width depth : nat) : nat := width * (width + 1) * depth + width + 1.

Definition floor_relu_corollary_1_3 : Prop :=
  forall d W f, (1 <= d)%nat -> (1 <= W)%nat -> exists net,
  within_shape Floor d 1 (Nat.max d 23) (64 * d * W + 3) net /\
  (parameters net <= most_parameters (Nat.max d 23) (64 * d * W + 3))%nat /\
  approximates net 0 d f (rate 2 W) (rate 2 W).

(** Each output is bounded by its own moduli, which are at most the greatest that the paper uses. *)
Definition floor_relu_corollary_4_2 : Prop :=
  forall d k N L (f : nat -> point -> R),
  (1 <= d)%nat -> (1 <= N)%nat -> (1 <= L)%nat -> exists net,
  within_shape Floor d k (k * Nat.max d (5 * N + 13)) (64 * d * L + 3) net /\
  forall j, (j < k)%nat -> approximates net j d (f j) (rate N L) (rate N L).

(** * 5. Telgarsky: neural networks and rational functions *)

(** The paper omits r >= 3, and the bound is false without it. *)
Definition rational_newman : Prop :=
  forall r, (1 <= r)%nat -> newman_within r (3 / 2 * decay r) <-> (3 <= r)%nat.

Definition is_rational (c : R) := exists a b : Z, c = IZR a / IZR b.

Definition rational_newman_network : Prop :=
  forall r, (3 <= r)%nat -> exists p q,
  List.Forall is_rational (p ++ q) /\ (activation_degree (Rational p q) <= r)%nat /\
  forall x, -1 <= x <= 1 ->
    0 < horner q x /\ Rabs (Rabs x - activate (Rational p q) x) <= 3 / 2 * decay r.

(** The paper's distance is 1/64. *)
Definition rational_theorem_1_2 : Prop :=
  forall k, (3 <= k)%nat -> exists net f, is_layered [Relu] 1 2 (2 * k) net /\
  (forall x, run net [x] = [f x]) /\ far_from_rationals f (2 ^ (k - 2)) (3 / 16 + / 2 ^ (k + 2)).

(** The paper's distance is 1/128, with activations of degree O(k). Here they are 4z - 4z^2. *)
Definition rational_corollary_1_4 : Prop :=
  forall k, (3 <= k)%nat -> exists net f, is_layered [Rational [0; 4; -4] [1]] 1 1 k net /\
  (forall x, run net [x] = [f x]) /\ far_from_rationals f (2 ^ (k - 2)) (61 / 1000).

(** The paper omits m >= 1, without which nothing bounds eps. *)
Definition rational_proposition_1_5 : Prop :=
  forall l m g eps, (1 <= l)%nat -> (1 <= m)%nat -> 0 < eps -> relu_network 1 m l g ->
  INR m < Rpower (27648 * eps) (- / (2 * INR l)) / 2 ->
  exists I, is_RInt (fun x => Rabs (/ x - output1 g x)) (1 / 2) (3 / 4) I /\ eps < I.

(** ** From ReLU networks to rational functions *)

Definition small_weights (g : graph) :=
  forall n, In n (nodes g) -> sum_over (edges n) (fun e => Rabs (snd e)) + Rabs (bias n) <= 1.

Definition with_activation (a : activation) (g : graph) : graph :=
  let swap n := if is_active n then Build_node a (bias n) (edges n) else n in
  Build_graph (inputs g) (map swap (nodes g)) (outputs g).

(** The least odd r >= max(3, ln(3l / 4eps)^2). *)
Definition degree_allowed (l : nat) (eps : R) : nat :=
  2 * (Nat.max 3 (round_up (ln (Rmax (3 * INR l / (4 * eps)) 1) ^ 2)) / 2) + 1.

Definition rational_lemma_1_3 : Prop :=
  forall l eps, 0 < eps -> exists p q,
  (activation_degree (Rational p q) <= degree_allowed l eps)%nat /\ (forall z, 0 < horner q z) /\
  forall g, is_graph (eq Relu) g -> small_weights g -> (depth g <= l)%nat ->
  forall o x, In o (outputs g) -> in_cube (inputs g) (-1) 1 x ->
    Rabs (value (with_activation (Rational p q) g) x o - value g x o) <= eps.

(** As r is of order ln(k/eps)^2, the logarithm has the exponent 2k, where the paper prints k. *)
Definition quotient_degree (g : graph) (r : nat) : nat :=
  let s := Nat.b2n (existsb (skipped g) (seq 1 (depth g))) in
  (r * width g + s) ^ (depth g - 1) * (r * length (layer g (depth g)) + s).

Definition rational_theorem_1_1_part_2 : Prop :=
  forall g o eps, 0 < eps -> is_graph (eq Relu) g -> small_weights g -> (1 <= depth g)%nat ->
  In o (outputs g) ->
  let D := quotient_degree g (degree_allowed (depth g) eps) in
  exists p q, of_degree (inputs g) D p /\ of_degree (inputs g) D q /\
  forall x, in_cube (inputs g) (-1) 1 x ->
    0 < polynomial_at q x /\ Rabs (polynomial_at p x / polynomial_at q x - value g x o) <= eps.

(** ** From rational functions to ReLU networks

    A budget is a size and a depth. A gadget of m levels errs by about 4^-m. *)

Definition budget := (nat * nat)%type.
Definition meets (d : nat) (b : budget) (g : graph) := relu_network d (fst b) (snd b) g.

Definition least_power (base target : R) : nat := round_up (ln target / ln base).
Definition least_power_is_least : Prop :=
  forall base target n, 1 < base -> (least_power base target <= n)%nat <-> target <= base ^ n.
Definition levels (ratio : R) : nat := Nat.max 1 (least_power 4 ratio).

Definition square_budget (eps : R) : budget := let m := levels (1 / (4 * eps)) in (2 * m, m)%nat.

Definition rational_lemma_3_1 : Prop :=
  forall eps, 0 < eps -> exists g, meets 1 (square_budget eps) g /\ output1 g 0 = 0 /\
  forall x, 0 <= x <= 1 -> 0 <= output1 g x <= 1 /\ Rabs (output1 g x - x ^ 2) <= eps.

Definition product_budget (m : nat) : budget := (6 * m + 2, m + 2)%nat.

(** The error is bounded on [0,B]^2, where the paper prints [0,1]^2. *)
Definition rational_lemma_3_2 : Prop :=
  forall eps B, 0 < eps -> 0 < B -> exists g, meets 2 (product_budget (levels (B * B / eps))) g /\
  (forall x, x 0%nat = 0 \/ x 1%nat = 0 -> output g x = 0) /\
  forall x, in_cube 2 0 B x ->
    0 <= output g x <= B * B /\ Rabs (output g x - x 0%nat * x 1%nat) <= eps.

(** The cost of square-and-multiply, over the binary digits of y. *)
Fixpoint power_cost (squaring multiplying : nat) (y : positive) : nat :=
  match y with
  | xH => 0
  | xO y => power_cost squaring multiplying y + squaring
  | xI y => power_cost squaring multiplying y + squaring + multiplying
  end.
Definition power_budget (y : positive) (eps : R) : budget :=
  let m := levels ((IZR (Zpos y) - 1) / eps) in
  (power_cost (2 * m + 1) (6 * m + 2) y, power_cost (m + 1) (m + 2) y).

Definition rational_lemma_3_3 : Prop :=
  forall eps y, 0 < eps -> exists g, meets 1 (power_budget y eps) g /\
  forall x, 0 <= x <= 1 -> 0 <= output1 g x <= 1 /\ Rabs (output1 g x - x ^ Pos.to_nat y) <= eps.

(** p has d variables and degree at most r, and no monomial lists a variable twice. *)
Definition in_normal_form (d r : nat) (p : polynomial) :=
  of_degree d r p /\ forall t, In t p -> NoDup (map fst (snd t)).

(** The coefficients enter through this weight. So they need not be in [-1,1]. *)
Definition weight (p : polynomial) : R :=
  sum_over p (fun t => Rabs (fst t) * INR (degree (snd t) - 1)).

Definition polynomial_budget (d r : nat) (p : polynomial) (eps : R) : budget :=
  let m := levels (weight p / eps) in
  (length p * Nat.min ((r - 1) * (6 * m + 2)) (d * Nat.log2 r * (8 * m + 3) + (d - 1) * (6 * m + 2))
     + 2,
   Nat.max (r - 1) (2 * Nat.log2 r + d - 1) * (m + 2) + 2)%nat.

Definition rational_lemma_3_4 : Prop :=
  forall eps d r p, 0 < eps -> in_normal_form d r p ->
  (forall x, in_cube d 0 1 x -> -1 <= polynomial_at p x <= 1) ->
  exists g, meets d (polynomial_budget d r p eps) g /\
  forall x, in_cube d 0 1 x ->
    -1 <= output g x <= 1 /\ Rabs (output g x - polynomial_at p x) <= eps.

(** The geometric series for 1/(1 - u) on [0, ratio]: term by term as in the paper, or by doubling
    the number of terms, which is derived here. *)
Definition series_length (doubling : bool) (ratio eps : R) : nat :=
  let n := Nat.max 2 (least_power (/ ratio) (2 / (eps * (1 - ratio)))) in
  if doubling then 2 ^ Nat.log2_up n else n.
Definition series_budget (doubling : bool) (ratio eps : R) : budget :=
  let n := series_length doubling ratio eps in
  let m := levels (INR n ^ 2 / eps) in
  if doubling then ((Nat.log2 n - 1) * (8 * m + 3) + 2, Nat.log2 n * (m + 2) + 1)%nat
  else (2 * m + 2 + (n - 1) / 2 * (2 * m + 1) + (n - 2) / 2 * (4 * m + 2),
        Nat.log2 (n - 1) * (2 * m + 3) + 2)%nat.

Definition rational_lemma_3_6 : Prop :=
  forall doubling eps a b, 0 < eps -> 0 < a <= b ->
  exists g, meets 1 (series_budget doubling (1 - a / b) (b * eps)) g /\
  forall x, a <= x <= b -> Rabs (output1 g x - / x) <= eps.

(** For n branches, of this total size and this greatest depth. *)
Definition switch_budget (n size depth m : nat) : budget :=
  (size + n * (6 * m + 3) + 2, Nat.max 1 depth + m + 2)%nat.

(** The knots must be distinct, which the paper does not ask. *)
Definition rational_lemma_3_7 : Prop :=
  forall eps B n (a : nat -> R) (f : R -> R) (branch : nat -> graph) (sizes : nat -> nat) k,
  0 < eps -> 0 < B -> (1 <= n)%nat -> (forall i, (i <= n)%nat -> a i < a (S i)) ->
  (forall i, (i < n)%nat -> relu_network 1 (sizes i) k (branch i) /\
     forall x, a i <= x <= a (S (S i)) ->
       0 <= output1 (branch i) x <= B /\ Rabs (output1 (branch i) x - f x) <= eps) ->
  exists g, meets 1 (switch_budget n (list_sum (map sizes (seq 0 n))) k (levels (B / eps))) g /\
  forall x, a 1%nat <= x <= a n -> Rabs (output1 g x - f x) <= 3 * eps.

Definition reciprocal_budget (doubling : bool) (k : nat) (eps : R) : budget :=
  let one := series_budget doubling (3 / 4) (2 / 2 ^ k * eps / 3) in
  let all := switch_budget (k + 1) ((k + 1) * fst one) (snd one) (levels (3 * 2 ^ (k + 1) / eps)) in
  (fst all + 2, snd all + 2)%nat.

Definition rational_lemma_3_5 : Prop :=
  forall doubling eps k, 0 < eps -> exists g, meets 1 (reciprocal_budget doubling k eps) g /\
  forall x, / 2 ^ k <= x <= 1 -> 1 <= output1 g x <= 2 ^ k /\ Rabs (output1 g x - / x) <= eps.

Definition division_budget doubling (d k rp rq : nat) (p q : polynomial) (eps : R) : budget :=
  let top := polynomial_budget d rp p (eps / 4 / 2 ^ k) in
  let bottom := polynomial_budget d rq q (eps / 4 / 2 ^ k / 2 ^ k) in
  let inverse := reciprocal_budget doubling k (eps / 4) in
  let last := product_budget (levels (2 ^ (k + 3) / eps)) in
  (fst top + fst bottom + fst inverse + fst last,
   Nat.max (snd top) (snd bottom + snd inverse) + snd last)%nat.

Definition divisible (d k : nat) (p q : polynomial) :=
  forall x, in_cube d 0 1 x -> -1 <= polynomial_at p x <= 1 /\ / 2 ^ k <= polynomial_at q x <= 1.
Definition divides (d : nat) (p q : polynomial) (eps : R) (g : graph) :=
  forall x, in_cube d 0 1 x -> Rabs (output g x - polynomial_at p x / polynomial_at q x) <= eps.

Definition rational_theorem_1_1_part_1 : Prop :=
  forall doubling eps d k rp rq p q, 0 < eps ->
  in_normal_form d rp p -> in_normal_form d rq q -> divisible d k p q ->
  exists g, meets d (division_budget doubling d k rp rq p q eps) g /\ divides d p q eps g.

(** The same in the paper's O(.) form, and with smaller exponents than its k^7 ln(1/eps)^3 and
    k^2 ln(dsr/eps)^2. Two corrections: a bound A on the coefficients enters the logarithm, and
    k + 1 and 1 + ln stand for k and ln, which can be 0. *)
Definition rational_theorem_1_1_part_1_order : Prop :=
  exists C, forall eps d k r s A p q, 0 < eps <= 1 -> (1 <= r)%nat -> (1 <= s)%nat -> 1 <= A ->
  in_normal_form d r p -> in_normal_form d r q -> (length p <= s)%nat -> (length q <= s)%nat ->
  (forall t, In t (p ++ q) -> Rabs (fst t) <= A) -> divisible d k p q ->
  let K := INR k + 1 in
  let L := 1 + ln (/ eps) in
  let M := 1 + ln (A * INR s * INR r / eps) in
  exists g, meets d (size g, depth g) g /\ divides d p q eps g /\
  INR (size g) <= C * (K ^ 3 * L ^ 2 + Rmin (INR s * INR r * K * M) (INR s * INR d * K * M ^ 2)).
