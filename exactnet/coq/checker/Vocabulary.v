(** The words that a claim is stated in. They are the same in every exported file. *)

From Coq Require Import QArith Reals List.
Import ListNotations.
Open Scope R_scope.

(** ** Numbers. In Coq, x / 0 is 0, and so are ln x and sqrt x for x <= 0. *)

Definition integer (z : R) : Prop := exists n : Z, z = IZR n.
Definition relu (z : R) : R := Rmax 0 z.
Definition floor (z : R) : R := IZR (Int_part z).
Definition ceil (z : R) : R := - floor (- z).
Definition trunc (z : R) : R := if Rle_dec 0 z then floor z else ceil z.
Definition round (z : R) : R := (* a tie goes to the even side *)
  let n := floor (z + 1 / 2) in if Req_EM_T n (z + 1 / 2) then 2 * floor (n / 2) else n.
Definition step (z : R) : R := if Rle_dec 0 z then 1 else 0.
Definition sign (z : R) : R := step z - step (- z).
Definition whole (z : R) : nat := Z.to_nat (Int_part z). (* 0, 1, 2, ... as a [nat] *)
Definition real_power (z e : R) : R := if Rlt_dec 0 z then Rpower z e else 0.
Definition root (n : nat) (z : R) : R := real_power z (/ INR n).
Definition sigmoid (z : R) : R := / (1 + exp (- z)).
Definition softplus (z : R) : R := ln (1 + exp z).
(* On [-1,1] these are Coq's asin and acos: see arcsin_is_asin and arccos_is_acos below. *)
Definition arcsin (z : R) : R := 2 * atan (z / (1 + sqrt (1 - z ^ 2))).
Definition arccos (z : R) : R := 4 * atan (sqrt (1 - z) / (sqrt 2 + sqrt (1 + z))).

(** The [width] binary digits of s from position k up. *)
Definition bits (width : nat) (s k : R) : R :=
  floor (s / Rpower 2 k) - 2 ^ width * floor (s / Rpower 2 k / 2 ^ width).

(** 1 if P is true, and 0 if it is false. *)
Definition indicator (P : Prop) : R := if ClassicalDedekindReals.sig_not_dec P then 1 else 0.
Definition blend (s a b : R) : R := b + s * (a - b).
Definition choose (P : Prop) (a b : R) : R := blend (indicator P) a b. (* a if P, and else b *)

(** ** Sums and the like, over k = a..b for a >= 1, or over k = 0..n-1 *)

Fixpoint over (op : R -> R -> R) (start : R) (a b : nat) (f : nat -> R) : R :=
  match b with
  | S n => if (a <=? b)%nat then op (over op start a n f) (f b) else start
  | O => start
  end.
Definition sum := over Rplus 0.
Definition product := over Rmult 1.
Definition sum_below (n : nat) (f : nat -> R) := sum 1 n (fun k => f (pred k)).
Definition product_below (n : nat) (f : nat -> R) := product 1 n (fun k => f (pred k)).
Definition maximum (a b : nat) (f : nat -> R) := over Rmax (f a) (S a) b f. (* a may be 0 *)
Definition minimum (a b : nat) (f : nat -> R) := over Rmin (f a) (S a) b f.
Definition each (a b : nat) (P : nat -> Prop) := forall k, (a <= k <= b)%nat -> P k.
Definition each_below (n : nat) (P : nat -> Prop) := forall k, (k < n)%nat -> P k.

(** ** Vectors are lists, whose entries are counted from 1. *)

Definition entry (x : list R) (i : nat) : R := nth (pred i) x 0.
Definition every (P : R -> Prop) (x : list R) : Prop :=
  fold_right (fun t rest => P t /\ rest) True x.
Definition reduce (op : R -> R -> R) (x : list R) : R := fold_left op (tl x) (hd 0 x).

(** ** Networks. The inputs are numbered from 0, and then the nodes. *)

Inductive function :=
  Relu | Floor | Ceil | Trunc | Round | Abs | Sign | Step
| Sqrt | Exp | Log | Sin | Cos | Atan | Tanh | Sigmoid | Softplus.

Definition function_value (f : function) : R -> R :=
  match f with
  | Relu => relu | Floor => floor | Ceil => ceil | Trunc => trunc | Round => round
  | Abs => Rabs | Sign => sign | Step => step
  | Sqrt => sqrt | Exp => exp | Log => ln | Sin => sin | Cos => cos | Atan => atan
  | Tanh => tanh | Sigmoid => sigmoid | Softplus => softplus
  end.

Inductive activation := Identity | Named (f : function) | Rational (p q : list Q) | Product.
Coercion Named : function >-> activation.
Record edge := From { source : N; weight : Q }.
Record node := Node { kind : activation; bias : Q; edges : list edge }.
Record network := { inputs : N; outputs : list N; nodes : list node }.

(** A polynomial, as its coefficients from the lowest up. *)
Definition horner (p : list Q) (z : R) : R := fold_right (fun c rest => Q2R c + z * rest) 0 p.

(** [values] are those of the inputs and of the earlier nodes. *)
Definition signals (n : node) (values : list R) : list R :=
  map (fun e => Q2R (weight e) * nth (N.to_nat (source e)) values 0) (edges n).
Definition argument (n : node) (values : list R) : R :=
  Q2R (bias n) + fold_right Rplus 0 (signals n values).
Definition node_value (n : node) (values : list R) : R :=
  match kind n with
  | Identity => argument n values
  | Named f => function_value f (argument n values)
  | Rational p q => horner p (argument n values) / horner q (argument n values)
  | Product => Q2R (bias n) + fold_right Rmult 1 (signals n values)
  end.
Definition node_defined (n : node) (values : list R) : Prop :=
  match kind n with
  | Named Sqrt => argument n values >= 0
  | Named Log => argument n values > 0
  | Rational _ q => horner q (argument n values) <> 0
  | _ => True
  end.

Fixpoint run (ns : list node) (values : list R) : list R :=
  match ns with [] => values | n :: ns => run ns (values ++ [node_value n values]) end.
Fixpoint all_defined (ns : list node) (values : list R) : Prop :=
  match ns with
  | [] => True
  | n :: ns => node_defined n values /\ all_defined ns (values ++ [node_value n values])
  end.

(** Output i of f at x, and that no node leaves its activation's domain there. *)
Definition output (f : network) (x : list R) (i : nat) : R :=
  entry (map (fun j => nth (N.to_nat j) (run (nodes f) x) 0) (outputs f)) i.
Definition defined (f : network) (x : list R) : Prop := all_defined (nodes f) x.

(** A node's level is the most activations on a path that ends there. An identity is not one. *)
Definition is_active (n : node) : bool := match kind n with Identity => false | _ => true end.
Fixpoint active_levels (ns : list node) (levels : list nat) : list nat :=
  match ns with
  | [] => []
  | n :: ns =>
      let below := list_max (map (fun e => nth (N.to_nat (source e)) levels O) (edges n)) in
      if is_active n then S below :: active_levels ns (levels ++ [S below])
      else active_levels ns (levels ++ [below])
  end.
Definition levels (f : network) := active_levels (nodes f) (repeat O (N.to_nat (inputs f))).
Definition size (f : network) : nat := length (levels f).
Definition depth (f : network) : nat := list_max (levels f).
Definition width (f : network) : nat :=
  let all := levels f in
  list_max (map (fun i => length (filter (Nat.eqb i) all)) (seq 1 (list_max all))).
