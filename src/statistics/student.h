/* Student's t distribution, for any positive degrees of freedom. */
#ifndef RS_STUDENT_H
#define RS_STUDENT_H

/* The chance of a value above t. */
double rs_student_tail(double t, double df);

/* The value with that chance above it, for a chance between 0 and 1/2. */
double rs_student_critical(double tail, double df);
#endif
